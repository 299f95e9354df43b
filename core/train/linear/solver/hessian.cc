#include "tabserve/train/linear/solver/hessian.h"

#include <functional>

namespace tabserve::linear {

// A tile of very many numbers outgrows the cache, and a sweep with one score then waits on memory.
bool Hessian::is_wide() const { return design_.dense_features() > 500 && loss_.scores() == 1; }

// Least squares is solved in one step, which has to be exact.
bool Hessian::is_rounded() const {
  return may_round_ && is_wide() && loss_.kind() == Loss::Kind::kLogistic;
}

const RoundedDesign& Hessian::Rounded() {
  if (!rounded_) rounded_.emplace(design_);
  return *rounded_;
}

double Hessian::multiplication_cycles() const {
  const double per_number = is_wide() && !is_rounded() ? 2 : 0.5;
  const double per_row = 8 + design_.dense_features() * per_number + 2 * design_.groups();
  return (design_.rows() * per_row + 4 * design_.features()) * loss_.scores();
}

void Hessian::Multiply(const Vector& direction, Vector& out) {
  if (is_rounded()) {
    return Rounded().MultiplyByGram(direction, std::bind_front(&Loss::GetCurvature, &loss_), out);
  }
  design_.Sweep(
      direction,
      [&](size_t first_row, std::span<double> changes) {
        loss_.ApplyCurvature(first_row, changes);
        return 0.0;
      },
      out);
}

Vector Hessian::Diagonal() {
  const auto weights = std::bind_front(&Loss::GetCurvature, &loss_);
  return is_rounded() ? Rounded().Diagonal(weights) : design_.Diagonal(loss_.scores(), weights);
}

}  // namespace tabserve::linear
