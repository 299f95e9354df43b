// The loops of boosting that gain from wide vectors. They give the same bits at any width.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "tabserve/train/trees/boosting/sums.h"

namespace tabserve::trees {

// Rounds each pair into `sums`. Returns the totals of the magnitudes, before rounding.
Units Pack(const double* gradients, const double* hessians, Units units, std::span<Sums> sums);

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
