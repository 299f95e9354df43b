#include "tabserve/train/linear/solver/penalty.h"

#include <algorithm>
#include <cmath>

namespace tabserve::linear {
namespace {

constexpr double kFirstBarrier = 1;
constexpr double kLastBarrier = 1e-14;
// A smaller decrease may be rounding error.
constexpr double kLeastDecrease = 1e-12;
constexpr double kShrinkage = 0.1;

}  // namespace

Penalty::Penalty(const Design& design, size_t scores, Strength strength)
    : scales_(design.scales()),
      scores_(scores),
      strength_(strength),
      barrier_(strength.l1 > 0 ? kFirstBarrier : kLastBarrier),
      multipliers_(strength.l1 > 0 ? scales_.size() * scores : 0, {1, 1}) {}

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

double Penalty::Radius(double l1) const { return barrier_ / std::max(l1, 1.0); }

Penalty::Parts Penalty::Split(double coefficient, double l1) const {
  const double radius = Radius(l1);
  const double sum = radius + std::sqrt(coefficient * coefficient + radius * radius);
  const double larger = (sum + std::abs(coefficient)) / 2;
  const double smaller = radius * sum / (2 * larger);
  return coefficient < 0 ? Parts{smaller, larger} : Parts{larger, smaller};
}

double Penalty::Value(const Vector& coefficients) const {
  double value = 0;
  ForEach([&](size_t i, Strength share) {
    value += share.l2 * coefficients[i] * coefficients[i] / 2;
    if (share.l1 == 0) return;
    const auto [plus, minus] = Split(coefficients[i], share.l1);
    const double radius = Radius(share.l1);
    value += share.l1 * (plus + minus - radius * std::log((plus + minus) / radius));
  });
  return value;
}

void Penalty::Differentiate(const Vector& coefficients, Vector& gradient, Vector& curvature) const {
  curvature.assign(coefficients.size(), 0);
  ForEach([&](size_t i, Strength share) {
    gradient[i] += share.l2 * coefficients[i];
    curvature[i] = share.l2;
    if (share.l1 == 0) return;
    const auto [plus, minus] = Split(coefficients[i], share.l1);
    gradient[i] += share.l1 * coefficients[i] / (plus + minus);
    curvature[i] += share.l1 / (plus / multipliers_[i].plus + minus / multipliers_[i].minus);
  });
}

void Penalty::Follow(const Vector& coefficients, const Vector& step) {
  ForEach([&](size_t i, Strength share) {
    if (share.l1 == 0) return;
    const auto [plus, minus] = Split(coefficients[i], share.l1);
    const double radius = Radius(share.l1);
    Parts& multiplier = multipliers_[i];
    const double change = step[i] / (plus / multiplier.plus + minus / multiplier.minus);
    multiplier = {std::clamp(radius / plus - change, multiplier.plus / 20, 2.0),
                  std::clamp(radius / minus + change, multiplier.minus / 20, 2.0)};
  });
}

bool Penalty::is_final() const { return barrier_ < 2 * kLastBarrier; }

void Penalty::SharpenAfter(double decrease) {
  if (decrease < std::max(barrier_, kLeastDecrease)) barrier_ *= kShrinkage;
}

void Penalty::Snap(Vector& coefficients) const {
  ForEach([&](size_t i, Strength share) {
    if (share.l1 > 0 && std::abs(coefficients[i]) < std::sqrt(kLastBarrier)) coefficients[i] = 0;
  });
}

}  // namespace tabserve::linear
