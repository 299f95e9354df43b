// The inner loops of a k-d tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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

// The extent of two boxes in one dimension.
struct BoxSides {
  double least[2];
  double greatest[2];
};

// Writes the distance to each of two boxes. Its terms are added as MeasureLeaf adds them, so that
// rounding cannot put a point nearer than its box.
void MeasureBoxes(const BoxSides* sides, std::span<const double> query, Metric metric,
                  double* distances);

}  // namespace tabserve
