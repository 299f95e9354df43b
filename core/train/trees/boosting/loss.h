#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"

namespace tabserve::trees {

// What boosting reduces. Tables of scores and predictions hold all rows of the first score, then
// all of the next.
class Loss {
 public:
  enum Kind : uint8_t { kSquared, kAbsolute, kPoisson, kLogistic, kSoftmax };

  // Empty `weights` are all 1. The targets must outlive the loss.
  Loss(Kind kind, size_t score_count, std::span<const double> targets, std::vector<double> weights);

  Kind kind() const { return kind_; }
  size_t score_count() const { return score_count_; }
  size_t rows() const { return targets_.size(); }
  double weight_of(size_t row) const { return weights_.empty() ? 1 : weights_[row]; }

  // The constant scores that suit these rows best.
  std::vector<double> BaseScores(std::span<const RowIndex> rows) const;

  // Turns a table of scores into predictions, in place.
  void Predict(std::span<double> table) const;

  // For the rows from `first` on, given their predictions for one score.
  void Differentiate(size_t score, size_t first, std::span<const double> predictions,
                     double* gradients, double* hessians) const;

  // The weighted mean over `rows`, given the scores of all rows.
  double Mean(std::span<const double> scores, std::span<const RowIndex> rows) const;

  // The weighted median of target minus score. With no scores, of the target.
  double MedianResidual(std::span<const double> scores, std::span<const RowIndex> rows) const;

 private:
  double Sum(std::span<const double> scores, std::span<const RowIndex> rows) const;

  Kind kind_;
  size_t score_count_;
  std::span<const double> targets_;
  std::vector<double> weights_;
};

}  // namespace tabserve::trees
