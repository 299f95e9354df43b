#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/steps/missing/bayesian_ridge.h"
#include "tabserve/train/steps/statistics.h"

namespace tabserve {

// Number columns whose gaps hold estimates, with the sums of products that regressions need. Those
// are kept up to date as the estimates change, so a regression costs time only for the gaps.
class FilledMatrix {
 public:
  // Gaps start at `initial`.
  FilledMatrix(const Dataset& numbers, std::span<const double> initial);

  size_t gaps(size_t feature) const { return gap_rows_[feature].size(); }

  // From the rows in which the feature has a value. There must be one.
  std::optional<LinearEstimate> Regress(size_t feature);
  // Refills the feature's gaps with estimates, kept within `limits`.
  void Refill(size_t feature, const LinearEstimate& estimate, Extremes limits);
  // The most that a row's cells have changed in all, since the last call.
  double TakeLargestChange();

 private:
  std::span<double> Row(size_t row) { return {&cells_[row * stride_], stride_}; }
  std::vector<double> ProductsOf(std::span<const RowIndex> rows);

  size_t features_;
  size_t stride_;
  // Each feature's mean. Cells are stored less it, so that their products lose no digits.
  std::vector<double> centers_;
  // Only the rows that have gaps, each followed by a 1.
  Buffer<double> cells_;
  // For each feature, positions among those rows.
  std::vector<std::vector<RowIndex>> gap_rows_;
  std::vector<double> changes_;
  // Over all rows.
  std::vector<double> products_;
};

}  // namespace tabserve
