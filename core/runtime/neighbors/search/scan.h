#pragma once

#include <span>

#include "tabserve/runtime/neighbors/pairs.h"
#include "tabserve/runtime/neighbors/search/nearest.h"

namespace tabserve {

// Finds Euclidean neighbors by looking at every point. A matrix product in floats bounds the
// distances from below, and only those that might be among the nearest are measured exactly.
// Immutable, so threads may share it.
class Scan {
 public:
  explicit Scan(Points points);

  // Fills an equal share of `nearest`, whose places must be empty, for each query.
  void Find(const Points& queries, std::span<Neighbor> nearest) const;

 private:
  void Sift(Point query, size_t first_row, std::span<const float> bounds,
            std::span<Neighbor> nearest) const;

  Points points_;
  Comparison comparison_;
  Panels<float> panels_;
};

}  // namespace tabserve
