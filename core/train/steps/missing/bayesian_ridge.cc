#include "tabserve/train/steps/missing/bayesian_ridge.h"

#include <algorithm>
#include <limits>

#include "Eigen/Cholesky"

namespace tabserve {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Sums of products of deviations from the means.
struct Scatter {
  MatrixXd features;
  VectorXd with_target;
  double target;
};

struct RidgeSolution {
  VectorXd coefficients;
  double squared_error;
  // How many coefficients the rows, and not the penalty, decide.
  double freedom;
};

// Unlike an eigendecomposition, a Cholesky factor stays accurate when the features' scales differ.
std::optional<RidgeSolution> SolveRidge(const Scatter& scatter, double penalty) {
  const Eigen::Index size = scatter.with_target.size();
  // Rounding can leave redundant features slightly indefinite.
  for (const double jitter : {0.0, 1e-13, 1e-10, 1e-7, 1e-4, 2.0}) {
    MatrixXd system = scatter.features;
    system.diagonal().array() += penalty + jitter * scatter.features.diagonal().array().abs();
    const Eigen::LLT<Eigen::Ref<MatrixXd>> factor(system);
    if (factor.info() != Eigen::Success) continue;
    const MatrixXd inverse_root = factor.matrixL().solve(MatrixXd::Identity(size, size));
    const VectorXd half = inverse_root * scatter.with_target;
    const VectorXd coefficients = inverse_root.transpose() * half;
    if (!coefficients.allFinite()) break;
    const double error = scatter.target - half.squaredNorm() - penalty * coefficients.squaredNorm();
    const double freedom = size - penalty * inverse_root.squaredNorm();
    return RidgeSolution{coefficients, std::max(error, 0.0), std::max(freedom, 0.0)};
  }
  return std::nullopt;
}

// Re-estimates the precisions of the noise and of the weights until the coefficients settle.
std::optional<RidgeSolution> MaximizeEvidence(const Scatter& scatter, double rows) {
  constexpr double kPrior = 2e-6;
  constexpr int kMostUpdates = 300;
  constexpr double kTolerance = 1e-3;
  std::optional<RidgeSolution> current = SolveRidge(scatter, scatter.target / rows + kEpsilon);
  bool has_settled = false;
  for (int update = 0; current && update < kMostUpdates; ++update) {
    const double freedom = std::min(current->freedom, rows - 1);
    const double weights = (freedom + kPrior) / (current->coefficients.squaredNorm() + kPrior);
    const double noise = (rows - freedom + kPrior) / (current->squared_error + kPrior);
    std::optional<RidgeSolution> next = SolveRidge(scatter, weights / noise);
    if (!next || has_settled) return next;
    has_settled = (next->coefficients - current->coefficients).lpNorm<1>() < kTolerance;
    current = std::move(next);
  }
  return current;
}

}  // namespace

std::optional<LinearEstimate> FitBayesianRidge(std::span<const double> products, size_t features,
                                               size_t target) {
  const Eigen::Map<const MatrixXd> raw(products.data(), features + 1, features + 1);
  const double rows = raw(features, features);
  const VectorXd means = raw.col(features).head(features) / rows;
  MatrixXd centered = raw.topLeftCorner(features, features) - rows * means * means.transpose();

  // A feature of zeros gets the coefficient 0 and no freedom, so the target can keep its place.
  const double target_squares = std::max(centered(target, target), 0.0);
  centered.row(target).setZero();
  const VectorXd with_target = centered.col(target);
  centered.col(target).setZero();
  const std::optional<RidgeSolution> solution =
      MaximizeEvidence({std::move(centered), with_target, target_squares}, rows);
  if (!solution) return std::nullopt;
  const VectorXd& coefficients = solution->coefficients;
  return LinearEstimate{{coefficients.begin(), coefficients.end()},
                        means[target] - coefficients.dot(means)};
}

}  // namespace tabserve
