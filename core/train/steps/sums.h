// Single passes over a column, which skip gaps and give the same bits on every CPU.
#pragma once

#include <span>

namespace tabserve {

// Of the cells' distances from some origin. One near the cells keeps digits from being lost.
struct ColumnSums {
  double count = 0;
  double sum = 0;
  double squares = 0;
  // Each distance times the same row's factor.
  double products = 0;
};

// With no `factors`, the products are 0.
ColumnSums SumsAround(double origin, std::span<const double> cells,
                      std::span<const double> factors = {});

// Both 0 for a column with no values.
struct Extremes {
  double min = 0;
  double max = 0;
};

Extremes ExtremesOf(std::span<const double> cells);

}  // namespace tabserve
