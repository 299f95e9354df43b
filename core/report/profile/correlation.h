// Correlations between columns of numbers, as pandas and SciPy define them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tabserve {

// A column that has been sorted once, so that no pair needs to sort again. NaN is a gap.
struct RankedColumn {
  static RankedColumn Of(std::vector<double> cells);

  std::vector<double> cells;
  // The rows that have a value, by ascending value.
  std::vector<uint32_t> order;
  // For each row, how many distinct values are less than its own, or -1 for a gap.
  std::vector<int32_t> levels;
  size_t level_count = 0;
};

// Each is NaN if either column is constant.
struct Correlation {
  double pearson;
  double spearman;
  // Tau-b, which allows for ties.
  double kendall;
};

// Over the rows in which both have a value, in O(n log n).
Correlation Correlate(const RankedColumn& x, const RankedColumn& y);

// An order of `count` items that keeps alike ones together: the leaves of average-linkage
// clustering. `likeness` is a symmetric matrix, row-major.
std::vector<size_t> ClusterOrder(std::span<const double> likeness, size_t count);

}  // namespace tabserve
