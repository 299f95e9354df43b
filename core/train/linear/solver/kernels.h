// The inner loops of products with a design matrix.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tabserve::linear {

// Some rows' indicators: for each row and group, the position of the feature that is 1.
struct Indicators {
  const uint32_t* features;
  size_t rows;
  size_t groups;
  // The distance from one row to the next, which exceeds `groups` if later groups are left out.
  size_t stride;
};

// The cells are followed by kPadding more rows, which may be unset.
struct FloatRows {
  static constexpr size_t kPadding = 4;

  const float* cells;
  size_t rows;
  size_t width;
};

double Dot(const double* a, const double* b, size_t size);

// For each row x: adds x . direction to its score, multiplies that by its weight, and adds the
// result times x to `sums`.
void AddWeightedProjections(FloatRows rows, const double* direction, const double* weights,
                            double* scores, double* sums);

// Adds to each row of `out` the rows of `table` that its indicators name. Rows are `width` long.
void AddGathered(const Indicators& indicators, const double* table, size_t width, double* out);

// Adds each row of `in`, `width` long, to the rows of `table` that its indicators name.
void AddScattered(const Indicators& indicators, const double* in, size_t width, double* table,
                  size_t table_stride);

// Adds each row's weight to the cell of `table` for each two of its indicators, the later group's
// choosing the table's row.
void AddPairs(const Indicators& indicators, const double* weights, double* table,
              size_t table_stride);

}  // namespace tabserve::linear
