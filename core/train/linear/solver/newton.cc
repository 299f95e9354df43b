#include "tabserve/train/linear/solver/newton.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace tabserve::linear {
namespace {

// The relative error of a sum over all rows.
constexpr double kNoise = 1e-13;
// The age at which factors no longer tell how far the minimum is.
constexpr int kOutdated = 3;

double Dot(const Vector& a, const Vector& b) { return linear::Dot(a.data(), b.data(), a.size()); }

void AddScaled(double factor, const Vector& in, Vector& out) {
  for (size_t i = 0; i < in.size(); ++i) out[i] += factor * in[i];
}

// Subtracts from each feature's values their mean over the scores.
void CenterScores(size_t scores, std::span<double> values) {
  for (auto first = values.begin(); first != values.end(); first += scores) {
    const double mean = std::reduce(first, first + scores) / scores;
    std::for_each(first, first + scores, [mean](double& value) { value -= mean; });
  }
}

// Without an L2 penalty, redundant features make the Hessian singular. A faint one in the
// preconditioner alone does not move the minimum, and of equally good solutions it leads to the one
// with the smallest coefficients. It is kept within the range that rounding allows.
Vector Damping(const Design& design) {
  Vector scales;
  std::ranges::remove_copy(design.scales(), std::back_inserter(scales), 0.0);
  Vector damping(design.features());
  if (scales.empty()) return damping;
  const auto median = scales.begin() + scales.size() / 2;
  std::ranges::nth_element(scales, median);
  std::ranges::transform(design.scales(), damping.begin(), [&](double scale) {
    return scale == 0 ? 0
                      : 1e-8 * design.rows() * std::pow(std::clamp(*median / scale, 0.03, 30.0), 2);
  });
  return damping;
}

}  // namespace

NewtonSolver::NewtonSolver(const Design& design, Loss& loss)
    : design_(design),
      loss_(loss),
      hessian_(design, loss),
      preconditioner_(design, loss, hessian_) {}

void NewtonSolver::Restart() { coefficients_.clear(); }

Solution NewtonSolver::Minimize(Strength strength, Stopping stopping) {
  if (coefficients_.empty()) {
    Vector start = design_.has_intercept() ? loss_.Baseline() : Vector();
    start.resize(design_.features() * loss_.scores());
    MoveTo(start);
  } else if (factor_age_ < kOutdated) {
    preconditioner_.KeepGrams();
  }
  strength_ = strength;
  hessian_.AllowRounding(strength.l2 > 0);
  damping_ = strength.l2 > 0 ? Vector() : Damping(design_);
  factor_age_ = kOutdated;
  Penalty penalty(design_, loss_.scores(), strength);

  Solution solution;
  Vector step;
  double last_decrease = std::numeric_limits<double>::infinity();
  for (int steps = 0;; ++steps) {
    Linearize(penalty);
    const double tolerance = stopping.tolerance * ToleranceFactor(penalty);
    const double decrease = FindStep(tolerance, step);
    const bool is_noise = decrease < kNoise * loss_value_ && decrease > 0.9 * last_decrease;
    if (penalty.is_final()) {
      solution.has_converged = decrease <= tolerance * tolerance || is_noise;
      last_decrease = decrease;
    }
    if (solution.has_converged || steps == stopping.max_steps) break;
    if (!TakeStep(step, decrease, penalty)) break;
    if (!penalty.is_final()) {
      penalty.SharpenAfter(decrease);
      factor_age_ = kOutdated;
    }
  }

  solution.loss = loss_value_;
  solution.coefficients = coefficients_;
  // The last step is too short to need checking, and adds several digits.
  if (solution.has_converged) AddScaled(1, step, solution.coefficients);
  penalty.Snap(solution.coefficients);
  if (loss_.kind() == Loss::Kind::kSoftmax) {
    CenterScores(loss_.scores(), {solution.coefficients.data(), loss_.scores()});
  }
  return solution;
}

void NewtonSolver::MoveTo(const Vector& coefficients) {
  coefficients_ = coefficients;
  loss_value_ = design_.Sweep(
      coefficients_,
      [&](size_t first_row, std::span<double> scores) {
        return loss_.Differentiate(first_row, scores);
      },
      loss_gradient_);
  preconditioner_.LossHasMoved();
}

double NewtonSolver::ToleranceFactor(const Penalty& penalty) const {
  if (strength_.l2 == 0 || strength_.l1 > 0 || loss_.kind() == Loss::Kind::kSquared) return 1;
  const double least = loss_.kind() == Loss::Kind::kLogistic ? 1e-20 : 1e-4;
  return std::sqrt(std::clamp(loss_value_ + penalty.Value(coefficients_), least, 1.0));
}

void NewtonSolver::Linearize(const Penalty& penalty) {
  descent_ = loss_gradient_;
  penalty.Differentiate(coefficients_, descent_, penalty_curvature_);
  for (double& value : descent_) value = -value;
  damped_curvature_ = penalty_curvature_;
  // A class without rows has next to no curvature, whose inverse would drown all else in rounding.
  if (loss_.kind() == Loss::Kind::kSoftmax) {
    std::fill_n(damped_curvature_.begin(), loss_.scores(), 1e-6);
  }
  if (damping_.empty()) return;
  for (size_t i = 0; i < descent_.size(); ++i) {
    const double damping = damping_[i / loss_.scores()];
    damped_curvature_[i] += damping;
    // A trace of it keeps conjugate gradients from dividing by a curvature of 0.
    penalty_curvature_[i] += 1e-7 * damping;
  }
}

void NewtonSolver::Factor() {
  preconditioner_.Factor(damped_curvature_);
  factor_age_ = 0;
  sweeps_ = 0;
}

bool NewtonSolver::ShouldFactor() const {
  const double cost = preconditioner_.factor_cost();
  if (std::isinf(cost) || (preconditioner_.is_factored() && factor_age_ == 0)) return false;
  // The sweeps that a step would take without a new factorization, at a guess. Least squares is
  // solved in one long step, and needs the factors to find the smallest solution.
  const bool is_squared = loss_.kind() == Loss::Kind::kSquared;
  return sweeps_ + (is_squared ? 100 : 5) >= cost || (is_squared && strength_.is_zero());
}

double NewtonSolver::FindStep(double tolerance, Vector& step) {
  // Recent factors are good enough for a very short step, and to tell that it will be the last.
  if (preconditioner_.is_complete() && factor_age_ < kOutdated) {
    const double decrease = Precondition(descent_, step);
    const bool is_short = factor_age_ == 1 && damping_.empty() &&
                          decrease < std::min(1e-7, 1e5 * tolerance * tolerance);
    if (is_short || decrease <= tolerance * tolerance) return decrease;
  }
  if (ShouldFactor()) {
    Factor();
  } else {
    preconditioner_.UpdateDiagonal(damped_curvature_);
  }
  if (preconditioner_.is_complete() && factor_age_ == 0 && damping_.empty()) {
    return Precondition(descent_, step);
  }
  while (!ConjugateGradients(tolerance, step)) Factor();
  return Dot(descent_, step);
}

bool NewtonSolver::ConjugateGradients(double tolerance, Vector& step) {
  constexpr int kMostIterations = 1000;
  Vector residual = descent_;
  Vector direction;
  Vector work;
  double size = Precondition(residual, direction);
  // Far from the minimum a rough step is as good as an exact one.
  const double share =
      loss_.kind() == Loss::Kind::kSquared
          ? 0
          : std::clamp(std::sqrt(size / design_.rows()), 1e-5, strength_.l1 > 0 ? 1e-3 : 0.05);
  const double floor = tolerance * tolerance * (preconditioner_.is_complete() ? 1e-2 : 1e-6);
  const double goal = std::max(share * size, floor);

  step.assign(residual.size(), 0);
  for (int iteration = 0; size > goal && iteration < kMostIterations; ++iteration) {
    if (iteration >= preconditioner_.factor_cost() && ShouldFactor()) return false;
    MultiplyByHessian(direction, work);
    const double curvature = Dot(direction, work);
    if (!(curvature > 0)) break;
    AddScaled(size / curvature, direction, step);
    AddScaled(-size / curvature, work, residual);
    const double last_size = std::exchange(size, Precondition(residual, work));
    AddScaled(size / last_size, direction, work);
    direction.swap(work);
  }
  return true;
}

double NewtonSolver::Precondition(const Vector& residual, Vector& out) const {
  out = residual;
  // Adding the same to every class's score changes no probability, and the L2 penalty is least
  // when that amount is 0, so the search keeps to such models. An L1 penalty spares only the
  // intercepts.
  const size_t scores = loss_.scores();
  const bool is_softmax = loss_.kind() == Loss::Kind::kSoftmax;
  const std::span<double> centered(out.data(), strength_.l1 > 0 ? scores : out.size());
  if (is_softmax) CenterScores(scores, centered);
  preconditioner_.Apply(out);
  if (is_softmax) CenterScores(scores, centered);
  return Dot(residual, out);
}

void NewtonSolver::MultiplyByHessian(const Vector& direction, Vector& out) {
  hessian_.Multiply(direction, out);
  for (size_t i = 0; i < out.size(); ++i) out[i] += penalty_curvature_[i] * direction[i];
  ++sweeps_;
}

bool NewtonSolver::TakeStep(const Vector& step, double decrease, Penalty& penalty) {
  const Vector start = coefficients_;
  const double before = loss_value_ + penalty.Value(start);
  // Only the two-class loss keeps its relative precision as it nears 0.
  const double floor = loss_.kind() == Loss::Kind::kLogistic ? 0 : 1e-3 * design_.rows();
  const double noise = kNoise * (before + floor);
  if (loss_.kind() != Loss::Kind::kSquared) ++factor_age_;
  Vector trial;
  for (double length = 1; length > 1e-15; length *= length < 0.1 ? 0.1 : 0.5) {
    trial = start;
    AddScaled(length, step, trial);
    MoveTo(trial);
    if (loss_value_ + penalty.Value(trial) <= before - 1e-4 * length * decrease + noise) {
      penalty.Follow(start, step);
      return true;
    }
  }
  MoveTo(start);
  return false;
}

}  // namespace tabserve::linear
