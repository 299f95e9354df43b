// The inner loop of a k-d tree.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tabserve/runtime/neighbors/points.h"
#include "tabserve/runtime/neighbors/search/nearest.h"

namespace tabserve {

inline constexpr size_t kLeafPoints = 32;

// kLeafPoints points, column by column.
struct Leaf {
  const double* numbers;
  const Code* codes;
  Metric metric;
  // With the groups expanded.
  double features;
};

// Writes the distance to each point. Returns a bit for each that is no further than `limit`.
uint32_t MeasureLeaf(const Leaf& leaf, const Point& query, double limit, double* distances);

}  // namespace tabserve
