#include "tabserve/train/linear/solver/penalty.h"

#include <algorithm>
#include <cmath>

namespace tabserve::linear {
namespace {

constexpr double kFirstRounding = 1;
constexpr double kLastRounding = 1e-11;
constexpr double kShrinkage = 0.1;

}  // namespace

Penalty::Penalty(const Design& design, size_t scores, Strength strength)
    : scales_(design.scales()),
      scores_(scores),
      strength_(strength),
      rounding_(strength.l1 > 0 ? kFirstRounding : kLastRounding),
      slopes_(strength.l1 > 0 ? scales_.size() * scores : 0) {}

template <typename Visitor>
void Penalty::ForEach(Visitor visit) const {
  // Anything stronger has the same effect, and could overflow.
  constexpr double kStrongest = 1e100;
  for (size_t feature = 0; feature < scales_.size(); ++feature) {
    const double scale = scales_[feature];
    if (scale == 0) continue;
    const Strength share{std::min(strength_.l1 / scale, kStrongest),
                         std::min(strength_.l2 / scale / scale, kStrongest)};
    for (size_t i = feature * scores_; i < (feature + 1) * scores_; ++i) visit(i, share);
  }
}

double Penalty::Rounded(double coefficient, double l1) const {
  const double radius = rounding_ / std::max(l1, 1.0);
  return std::sqrt(coefficient * coefficient + radius * radius);
}

double Penalty::Value(const Vector& coefficients) const {
  double value = 0;
  ForEach([&](size_t i, Strength share) {
    const double w = coefficients[i];
    value += share.l2 * w * w / 2 + (share.l1 > 0 ? share.l1 * Rounded(w, share.l1) : 0);
  });
  return value;
}

void Penalty::Differentiate(const Vector& coefficients, Vector& gradient, Vector& curvature) const {
  curvature.assign(coefficients.size(), 0);
  ForEach([&](size_t i, Strength share) {
    const double w = coefficients[i];
    gradient[i] += share.l2 * w;
    curvature[i] = share.l2;
    if (share.l1 == 0) return;
    const double size = Rounded(w, share.l1);
    gradient[i] += share.l1 * w / size;
    curvature[i] += share.l1 * (1 - slopes_[i] * w / size) / size;
  });
}

void Penalty::Follow(const Vector& coefficients, const Vector& step, double length) {
  if (slopes_.empty()) return;
  ForEach([&](size_t i, Strength share) {
    const double size = Rounded(coefficients[i], share.l1);
    const double slope = coefficients[i] / size;
    const double predicted = slope + (1 - slopes_[i] * slope) * length * step[i] / size;
    slopes_[i] = std::clamp(predicted, -1.0, 1.0);
  });
}

bool Penalty::is_final() const { return rounding_ <= kLastRounding; }

void Penalty::SharpenAfter(double decrease) {
  if (decrease < rounding_) rounding_ = std::max(rounding_ * kShrinkage, kLastRounding);
}

void Penalty::Snap(Vector& coefficients) const {
  ForEach([&](size_t i, Strength share) {
    if (share.l1 > 0 && std::abs(coefficients[i]) < 1000 * kLastRounding) coefficients[i] = 0;
  });
}

}  // namespace tabserve::linear
