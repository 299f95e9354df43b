#include "tabserve/train/trees/boosting/loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tabserve/runtime/math/elementary.h"
#include "tabserve/train/parallel.h"

namespace tabserve::trees {
namespace {

// Keeps the logarithm of a probability or of a mean count finite.
constexpr double kLeastPrediction = 1e-15;

// A Newton step on a Poisson loss overshoots badly from below. Inflating the hessian by exp(0.7),
// as LightGBM does, damps it.
constexpr double kPoissonDamping = 2.0137527074704766;

void Softmax(std::span<double> table, size_t classes) {
  const size_t rows = table.size() / classes;
  std::vector<double> by_row(table.begin(), table.begin() + static_cast<ptrdiff_t>(rows));
  const auto for_each_cell = [&](auto update) {
    for (size_t first = 0; first < table.size(); first += rows) {
      double* __restrict cells = &table[first];
      for (size_t row = 0; row < rows; ++row) update(cells[row], by_row[row]);
    }
  };
  for_each_cell([](double score, double& most) { most = score > most ? score : most; });
  for_each_cell([](double& score, double most) { score -= most; });
  Exp(table, table);
  std::ranges::fill(by_row, 0.0);
  for_each_cell([](double power, double& total) { total += power; });
  for (double& total : by_row) total = 1 / total;
  for_each_cell([](double& power, double scale) { power *= scale; });
}

struct Weighted {
  double value;
  double weight;
};

// The least value with at least `wanted` of the weight at or below it.
double Select(std::span<Weighted> items, double wanted) {
  while (items.size() > 1) {
    const size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(half), {},
                             &Weighted::value);
    double lower = 0;
    for (const Weighted& item : items.first(half)) lower += item.weight;
    items = lower >= wanted ? items.first(half) : items.subspan(half);
    if (lower < wanted) wanted -= lower;
  }
  return items.empty() ? 0 : items.front().value;
}

}  // namespace

Loss::Loss(Kind kind, size_t score_count, std::span<const double> targets,
           std::vector<double> weights)
    : kind_(kind), score_count_(score_count), targets_(targets), weights_(std::move(weights)) {}

std::vector<double> Loss::BaseScores(std::span<const RowIndex> rows) const {
  if (kind_ == kAbsolute) return {MedianResidual({}, rows)};
  std::vector<double> scores(score_count_);
  double weight = 0;
  for (const RowIndex row : rows) {
    weight += weight_of(row);
    if (kind_ == kSoftmax) {
      scores[static_cast<size_t>(targets_[row])] += weight_of(row);
    } else {
      scores[0] += weight_of(row) * targets_[row];
    }
  }
  for (double& score : scores) score = weight > 0 ? score / weight : 0;
  if (kind_ == kSquared) return scores;
  if (kind_ == kLogistic) scores[0] /= std::max(1 - scores[0], kLeastPrediction);
  for (double& score : scores) score = std::max(score, kLeastPrediction);
  Log(scores, scores);
  return scores;
}

void Loss::Predict(std::span<double> table) const {
  if (kind_ == kPoisson) Exp(table, table);
  if (kind_ == kLogistic) Sigmoid(table, table);
  if (kind_ == kSoftmax) Softmax(table, score_count_);
}

void Loss::Differentiate(size_t score, size_t first, std::span<const double> predictions,
                         double* __restrict gradients, double* __restrict hessians) const {
  const double* targets = &targets_[first];
  const auto fill = [&](auto gradient, auto hessian) {
    for (size_t i = 0; i < predictions.size(); ++i) {
      gradients[i] = gradient(predictions[i], targets[i]);
      hessians[i] = hessian(predictions[i]);
    }
  };
  const auto one = [](double) { return 1.0; };
  // The classes' trees all move at once, and their probabilities must add up to 1.
  const double overlap = static_cast<double>(score_count_) / std::max<double>(score_count_ - 1, 1);
  const auto own_class = static_cast<double>(score);
  switch (kind_) {
    case kSquared:
      fill(std::minus(), one);
      break;
    case kAbsolute:
      fill([](double p, double y) { return (p > y ? 1.0 : 0.0) - (p < y ? 1.0 : 0.0); }, one);
      break;
    case kPoisson:
      fill(std::minus(), [](double p) { return p * kPoissonDamping; });
      break;
    case kLogistic:
      fill(std::minus(), [](double p) { return p * (1 - p); });
      break;
    case kSoftmax:
      fill([=](double p, double y) { return p - (y == own_class ? 1.0 : 0.0); },
           [=](double p) { return overlap * p * (1 - p); });
      break;
  }
  if (weights_.empty()) return;
  for (size_t i = 0; i < predictions.size(); ++i) {
    gradients[i] *= weights_[first + i];
    hessians[i] *= weights_[first + i];
  }
}

double Loss::Sum(std::span<const double> scores, std::span<const RowIndex> rows) const {
  const size_t count = rows.size();
  Buffer<double> table(score_count_ * count);
  for (size_t score = 0; score < score_count_; ++score) {
    const double* all = &scores[score * targets_.size()];
    for (size_t i = 0; i < count; ++i) table[score * count + i] = all[rows[i]];
  }
  Predict(table);

  const auto total = [&](auto loss_of) {
    double sum = 0;
    for (size_t i = 0; i < count; ++i) sum += weight_of(rows[i]) * loss_of(i, targets_[rows[i]]);
    return sum;
  };
  if (kind_ == kSquared)
    return total([&](size_t i, double y) { return (table[i] - y) * (table[i] - y); });
  if (kind_ == kAbsolute) return total([&](size_t i, double y) { return std::abs(table[i] - y); });
  if (kind_ == kPoisson)
    return total([&](size_t i, double y) { return table[i] - y * scores[rows[i]]; });
  const std::span likelihoods(table.data(), count);
  for (size_t i = 0; i < count; ++i) {
    const double y = targets_[rows[i]];
    const double likelihood =
        kind_ == kLogistic ? std::abs(1 - y - table[i]) : table[static_cast<size_t>(y) * count + i];
    likelihoods[i] = std::max(likelihood, kLeastPrediction);
  }
  Log(likelihoods, likelihoods);
  return total([&](size_t i, double) { return -likelihoods[i]; });
}

double Loss::Mean(std::span<const double> scores, std::span<const RowIndex> rows) const {
  constexpr size_t kChunk = 2048;
  std::vector<double> sums((rows.size() + kChunk - 1) / kChunk);
  ParallelChunks(rows.size(), kChunk, [&](size_t begin, size_t end) {
    sums[begin / kChunk] = Sum(scores, rows.subspan(begin, end - begin));
  });
  double weight = weights_.empty() ? static_cast<double>(rows.size()) : 0;
  if (!weights_.empty()) {
    for (const RowIndex row : rows) weight += weights_[row];
  }
  return weight > 0 ? std::accumulate(sums.begin(), sums.end(), 0.0) / weight : 0;
}

double Loss::MedianResidual(std::span<const double> scores, std::span<const RowIndex> rows) const {
  std::vector<Weighted> residuals;
  residuals.reserve(rows.size());
  double weight = 0;
  for (const RowIndex row : rows) {
    residuals.push_back({targets_[row] - (scores.empty() ? 0 : scores[row]), weight_of(row)});
    weight += weight_of(row);
  }
  // The two differ when exactly half of the weight lies on each side.
  const double lower = Select(residuals, weight / 2 * (1 - 1e-12));
  const double upper = Select(residuals, weight / 2 * (1 + 1e-12));
  return std::midpoint(lower, upper);
}

}  // namespace tabserve::trees
