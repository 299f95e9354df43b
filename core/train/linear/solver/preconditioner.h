#pragma once

#include <cstddef>
#include <vector>

#include "tabserve/train/linear/solver/design.h"
#include "tabserve/train/linear/solver/hessian.h"
#include "tabserve/train/linear/solver/loss.h"

namespace tabserve::linear {

// An approximate inverse of the Hessian. It starts as the inverse of the diagonal, which for two
// classes is taken with each feature centered. Once factored, it is exact within each score for the
// numbers and the narrow groups.
class Preconditioner {
 public:
  // All three must outlive this.
  Preconditioner(const Design& design, const Loss& loss, Hessian& hessian);

  // About how many sweeps over the rows Factor() takes. Infinite if the factors would be too large.
  double factor_cost() const { return factor_cycles_ / hessian_.multiplication_cycles(); }
  bool is_factored() const { return !factors_.empty(); }
  // Whether the factors leave nothing of the Hessian out.
  bool is_complete() const;

  // To be called when the loss has been differentiated at another point.
  void LossHasMoved();
  // Declares that the last Gram matrices are as good as new ones.
  void KeepGrams() { are_grams_current_ = true; }
  // Each takes the loss's present curvature, with `extra` added to the diagonal. The first renews
  // only what is not factored.
  void UpdateDiagonal(const Vector& extra);
  void Factor(const Vector& extra);

  void Apply(Vector& values) const;

 private:
  // The scores of a squared loss all have the same curvature.
  size_t blocks() const { return loss_.kind() == Loss::Kind::kSquared ? 1 : loss_.scores(); }
  size_t factored_features() const { return is_factored() ? prefix_.features : 0; }
  void Center();

  const Design& design_;
  const Loss& loss_;
  Hessian& hessian_;
  Design::Prefix prefix_;
  double factor_cycles_;
  // The loss's own share of the Hessian, kept so that penalties can share it.
  std::vector<Vector> grams_;
  bool are_grams_current_ = false;
  Vector loss_diagonal_;
  // Each feature's mean, weighted by the rows' curvature. Empty unless the diagonal is centered.
  Vector means_;
  std::vector<Vector> factors_;
  Vector inverse_diagonal_;
};

}  // namespace tabserve::linear
