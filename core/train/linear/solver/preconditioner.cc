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

Preconditioner::Preconditioner(const Design& design, const Loss& loss)
    : design_(design), loss_(loss) {
  const auto most_features = static_cast<size_t>(std::sqrt(1.0 * kMostFactorCells / blocks()));
  const size_t fewest_features = design.PrefixWith(0).features;
  if (fewest_features > most_features) {
    factor_cost_ = std::numeric_limits<double>::infinity();
    return;
  }
  prefix_ = design.PrefixWith(std::min(kMostFactoredIndicators, most_features - fewest_features));

  // Rough counts of processor cycles.
  const double rows = design.rows();
  const double dense = design.dense_features();
  const double groups = prefix_.groups;
  const double size = prefix_.features;
  // A tile of very many numbers outgrows the cache, and a sweep with one score then waits on
  // memory.
  const double per_number = dense > 500 && loss.scores() == 1 ? 2 : 0.5;
  const double sweep =
      rows * (8 + dense * per_number + 2 * design.groups()) + 4 * design.features();
  const double gram = rows * (dense * (2 + dense / 14 + groups / 3) + groups * groups / 2);
  factor_cost_ = (gram + size * size * (2 + size / 16)) * blocks() / (sweep * loss.scores());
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
    loss_diagonal_ = design_.Diagonal(loss_.scores(), std::bind_front(&Loss::GetCurvature, &loss_));
  }
  inverse_diagonal_.resize(extra.size());
  for (size_t i = 0; i < extra.size(); ++i) {
    inverse_diagonal_[i] = 1 / Positive(loss_diagonal_[i] + extra[i]);
  }
}

void Preconditioner::Factor(const Vector& extra) {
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
  for (size_t i = size * scores; i < values.size(); ++i) values[i] *= inverse_diagonal_[i];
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
