// The loops of boosting that gain from wide vectors. They give the same bits at any width.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/trees/boosting/sums.h"

namespace tabserve::trees {

// Rounds each pair into `sums`. Returns the totals of the magnitudes, before rounding.
Units Pack(const double* gradients, const double* hessians, Units units, std::span<Sums> sums);

// A test of one column's bins.
struct Fork {
  const uint8_t* cells;
  std::array<uint8_t, 256> goes_left;

  uint8_t GoesLeft(RowIndex row) const { return goes_left[cells[row]]; }
};

// Moves the rows that go left before the others, each side keeping its order, and returns their
// number. `scratch` is as long as `rows`.
size_t Partition(std::span<RowIndex> rows, const Fork& fork, RowIndex* scratch);

// In the units of the sums.
struct Penalties {
  double l1 = 0;
  double l2 = 0;

  double Shrunk(Sums sums) const {
    const double size = std::abs(static_cast<double>(GradientOf(sums))) - l1;
    return size > 0 ? size : 0;
  }
  // Twice the loss that a leaf with these sums takes away.
  double Merit(Sums sums) const { return Shrunk(sums) * Shrunk(sums) / (HessianOf(sums) + l2); }
};

// Writes the merit of each left side plus that of the rest of `total`. Returns the greatest.
double RateSides(std::span<const Sums> lefts, Sums total, Penalties penalties, double* merits);

}  // namespace tabserve::trees
