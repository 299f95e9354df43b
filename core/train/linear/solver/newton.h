#pragma once

#include <cstddef>

#include "tabserve/train/linear/solver/design.h"
#include "tabserve/train/linear/solver/hessian.h"
#include "tabserve/train/linear/solver/loss.h"
#include "tabserve/train/linear/solver/penalty.h"
#include "tabserve/train/linear/solver/preconditioner.h"

namespace tabserve::linear {

struct Stopping {
  int max_steps;
  // On the length of the Newton step in the Hessian's own norm, which no scaling of the features
  // changes. For log loss with weights near 1, it bounds the error of each row's probability.
  double tolerance;
};

struct Solution {
  Vector coefficients;
  bool has_converged = false;
  // Without the penalty.
  double loss = 0;
};

// Minimizes a loss plus a penalty by Newton's method. Every linear model is fitted by this.
//
// Each step comes from conjugate gradients, which need only sweeps over the rows. The Hessian is
// factored anew whenever the sweeps since the last time have cost as much as that does. So a narrow
// table gets exact Newton steps, and a wide one pays for a Hessian only if it proves hard.
class NewtonSolver {
 public:
  // Both must outlive the solver. The loss's weights should average about 1.
  NewtonSolver(const Design& design, Loss& loss);

  // Starts from the last solution, with its gradient and Hessian.
  Solution Minimize(Strength strength, Stopping stopping);
  // Makes the next call start from a model without features.
  void Restart();

 private:
  void MoveTo(const Vector& coefficients);
  // Below 1 where the classes separate under a faint penalty. The training rows' probabilities then
  // settle long before those of new rows do.
  double ToleranceFactor(const Penalty& penalty) const;
  // Sets descent_ and the diagonals for the present point.
  void Linearize(const Penalty& penalty);
  void Factor();
  bool ShouldFactor() const;
  // Returns the decrease that the step promises, doubled: its squared length in the Hessian's norm.
  double FindStep(double tolerance, Vector& step);
  // Returns false if it gave up in favor of a new factorization.
  bool ConjugateGradients(double tolerance, Vector& step);
  double Precondition(const Vector& residual, Vector& out) const;
  void MultiplyByHessian(const Vector& direction, Vector& out);
  // Returns false if no part of the step is an improvement.
  bool TakeStep(const Vector& step, double decrease, Penalty& penalty);

  const Design& design_;
  Loss& loss_;
  Hessian hessian_;
  Preconditioner preconditioner_;

  Vector coefficients_;
  double loss_value_ = 0;
  Vector loss_gradient_;

  Strength strength_;
  // The downhill gradient of the whole objective.
  Vector descent_;
  Vector penalty_curvature_;
  // For each feature. Stands in for an L2 penalty where there is none; otherwise empty.
  Vector damping_;
  Vector damped_curvature_;

  // How many times the Hessian has changed since it was factored, and the sweeps spent since then.
  int factor_age_ = 0;
  double sweeps_ = 0;
};

}  // namespace tabserve::linear
