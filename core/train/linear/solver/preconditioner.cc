#include "tabserve/train/linear/solver/preconditioner.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "Eigen/Cholesky"

#include "tabserve/train/parallel.h"

namespace tabserve::linear {
namespace {

constexpr size_t kMostFactoredIndicators = 1024;
constexpr size_t kMostFactorCells = size_t{1} << 25;

// A feature that is always 0 has no curvature and no gradient, so any positive value serves.
double Positive(double curvature) { return curvature > 1e-290 ? curvature : 1; }

// The Cholesky factor of `gram` with `extra` on its diagonal. Rounding can leave a nearly singular
// matrix indefinite, so the diagonal is raised by as little as succeeds.
Vector Cholesky(const Vector& gram, const Eigen::VectorXd& extra) {
  const Eigen::Index size = extra.size();
  Vector cells(gram.size());
  Eigen::Map<Eigen::MatrixXd> factor(cells.data(), size, size);
  for (double lift = 1e-14; lift < 1e3; lift *= 100) {
    factor = Eigen::Map<const Eigen::MatrixXd>(gram.data(), size, size).transpose();
    for (Eigen::Index i = 0; i < size; ++i) {
      factor(i, i) = Positive((factor(i, i) + extra[i]) * (1 + lift));
    }
    if (Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(factor).info() == Eigen::Success) break;
  }
  return cells;
}

}  // namespace

Preconditioner::Preconditioner(const Design& design, const Loss& loss, Hessian& hessian)
    : design_(design), loss_(loss), hessian_(hessian) {
  const auto most_features = static_cast<size_t>(std::sqrt(1.0 * kMostFactorCells / blocks()));
  const size_t fewest_features = design.PrefixWith(0).features;
  if (fewest_features > most_features) {
    factor_cycles_ = std::numeric_limits<double>::infinity();
    return;
  }
  prefix_ = design.PrefixWith(std::min(kMostFactoredIndicators, most_features - fewest_features));

  const double rows = design.rows();
  const double dense = design.dense_features();
  const double groups = prefix_.groups;
  const double size = prefix_.features;
  const double gram = rows * (dense * (2 + dense / 14 + groups / 3) + groups * groups / 2);
  factor_cycles_ = (gram + size * size * (2 + size / 16)) * blocks();
}

bool Preconditioner::is_complete() const {
  return factored_features() == design_.features() && loss_.kind() != Loss::Kind::kSoftmax;
}

void Preconditioner::LossHasMoved() {
  if (loss_.kind() == Loss::Kind::kSquared) return;
  are_grams_current_ = false;
  loss_diagonal_.clear();
}

void Preconditioner::UpdateDiagonal(const Vector& extra) {
  if (factored_features() == design_.features()) return;
  if (loss_diagonal_.empty()) {
    loss_diagonal_ = hessian_.Diagonal();
    if (!is_factored() && loss_.kind() == Loss::Kind::kLogistic) Center();
  }
  inverse_diagonal_.resize(extra.size());
  for (size_t i = 0; i < extra.size(); ++i) {
    inverse_diagonal_[i] = 1 / Positive(loss_diagonal_[i] + extra[i]);
  }
}

// Features that are all a little off center add up to one direction of huge curvature, which costs
// conjugate gradients about half of their sweeps. Eliminating the intercept first removes it.
void Preconditioner::Center() {
  means_.clear();
  const double total = loss_diagonal_[0];
  if (!(total > 1e-100)) return;
  Vector intercept(design_.features());
  intercept[0] = 1 / total;
  hessian_.Multiply(intercept, means_);
  means_[0] = 0;
  for (size_t i = 0; i < means_.size(); ++i) {
    double& curvature = loss_diagonal_[i];
    curvature = std::max(curvature - total * means_[i] * means_[i], 1e-6 * curvature);
  }
}

void Preconditioner::Factor(const Vector& extra) {
  // The factors cover the intercept, so what they leave out goes back to the plain diagonal.
  if (!means_.empty()) loss_diagonal_.clear();
  means_.clear();
  if (!are_grams_current_) grams_.clear();
  are_grams_current_ = true;
  grams_.resize(blocks());
  factors_.assign(blocks(), {});
  ParallelFor(blocks(), [&](size_t score) {
    if (grams_[score].empty()) {
      grams_[score] = design_.Gram(prefix_, score, std::bind_front(&Loss::GetCurvature, &loss_));
    }
    Eigen::VectorXd diagonal(prefix_.features);
    for (size_t i = 0; i < prefix_.features; ++i) diagonal[i] = extra[i * loss_.scores() + score];
    factors_[score] = Cholesky(grams_[score], diagonal);
  });
  UpdateDiagonal(extra);
}

void Preconditioner::Apply(Vector& values) const {
  const size_t scores = loss_.scores();
  const size_t size = factored_features();
  // Into the terms of centered features, through the diagonal, and back.
  for (size_t i = 1; i < means_.size(); ++i) values[i] -= means_[i] * values[0];
  for (size_t i = size * scores; i < values.size(); ++i) values[i] *= inverse_diagonal_[i];
  values[0] -= Dot(means_.data(), values.data(), means_.size());
  if (size == 0) return;
  Eigen::VectorXd column(size);
  for (size_t score = 0; score < scores; ++score) {
    const Eigen::Map<const Eigen::MatrixXd> factor(factors_[score % blocks()].data(), size, size);
    for (size_t i = 0; i < size; ++i) column[i] = values[i * scores + score];
    factor.triangularView<Eigen::Lower>().solveInPlace(column);
    factor.transpose().triangularView<Eigen::Upper>().solveInPlace(column);
    for (size_t i = 0; i < size; ++i) values[i * scores + score] = column[i];
  }
}

}  // namespace tabserve::linear
