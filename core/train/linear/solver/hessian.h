#pragma once

#include <optional>

#include "tabserve/train/linear/solver/design.h"
#include "tabserve/train/linear/solver/loss.h"
#include "tabserve/train/linear/solver/rounded_design.h"

namespace tabserve::linear {

// The second derivatives of a loss by a design's coefficients, where it was last differentiated.
// The matrix is never formed.
class Hessian {
 public:
  // Both must outlive this.
  Hessian(const Design& design, const Loss& loss) : design_(design), loss_(loss) {}

  // Rounding hides which features are redundant, so it is only for fits in which a penalty decides
  // between those.
  void AllowRounding(bool is_allowed) { may_round_ = is_allowed; }

  // A rough count of the processor cycles that Multiply takes.
  double multiplication_cycles() const;
  void Multiply(const Vector& direction, Vector& out);
  Vector Diagonal();

 private:
  bool is_wide() const;
  bool is_rounded() const;
  const RoundedDesign& Rounded();

  const Design& design_;
  const Loss& loss_;
  bool may_round_ = false;
  std::optional<RoundedDesign> rounded_;
};

}  // namespace tabserve::linear
