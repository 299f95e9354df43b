#pragma once

#include <cstddef>

namespace tabserve {

// Describes out += left * right. A stride is the distance from one row to the next.
struct MatrixProduct {
  size_t rows;
  size_t columns;
  size_t depth;

  // `rows` by `depth`. Its columns need not be adjacent, so it can be the transpose of a matrix.
  const double* left;
  size_t left_stride;
  size_t left_column_stride = 1;

  // `depth` by `columns`.
  const double* right;
  size_t right_stride;

  // `rows` by `columns`.
  double* out;
  size_t out_stride;
};

// Each cell's terms are rounded and added to it one at a time, in order. So it gets the bits that a
// plain loop would give it, whatever the CPU and the sizes.
void AddProduct(const MatrixProduct& product);

}  // namespace tabserve
