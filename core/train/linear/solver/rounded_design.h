#pragma once

#include <cstddef>

#include "tabserve/base/buffer.h"
#include "tabserve/train/linear/solver/design.h"

namespace tabserve::linear {

// A wide design's numbers as floats, row by row, for work on the Hessian of a single score.
//
// A sweep over a wide design waits on memory. This has half the bytes, and both uses of a row come
// while it is in the first-level cache. A Hessian that is off by 1e-7 changes the path to the
// minimum but not the minimum, which the exact gradient settles.
class RoundedDesign {
 public:
  // `design` must outlive this.
  explicit RoundedDesign(const Design& design);

  // Sets `out` to X' W X direction.
  void MultiplyByGram(const Vector& direction, Design::WeightFunction weights, Vector& out) const;
  // The diagonal of X' W X.
  Vector Diagonal(Design::WeightFunction weights) const;

 private:
  const float* RowsOf(const Design::Tile& tile) const {
    return &cells_[tile.first_row * design_.dense_features()];
  }

  const Design& design_;
  Buffer<float> cells_;
};

}  // namespace tabserve::linear
