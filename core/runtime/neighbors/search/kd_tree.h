#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/runtime/neighbors/points.h"
#include "tabserve/runtime/neighbors/search/leaf.h"
#include "tabserve/runtime/neighbors/search/nearest.h"

namespace tabserve {

// Halves the points again and again by one of their numbers, so that a search can skip the boxes
// that are too far away. Quick when few dimensions matter. Immutable, so threads may share it.
class KdTree {
 public:
  // `features` counts the groups as expanded, and matters only to the metric with gaps.
  KdTree(const Points& points, Metric metric, size_t features = 0);

  // Fills `nearest`, whose places must be empty. Returns how many points were measured.
  size_t Find(Point query, std::span<Neighbor> nearest) const;

  // In one search, fills an equal share of `nearest` for each of these dimensions, from among the
  // points that have no gap in it.
  size_t FindHaving(std::span<const uint32_t> dimensions, Point query,
                    std::span<Neighbor> nearest) const;

 private:
  struct Node {
    // The left child comes next. 0 in a leaf.
    uint32_t right = 0;
    uint32_t first_point;
    // Lets a search skip copies of a point that would lose the tie.
    uint32_t least_row;
  };
  class Search;

  // Where a node's box goes: it is kept beside its sibling's.
  struct BoxPlace {
    BoxSides* sides;
    size_t sibling;
  };

  void Build(const Points& points, std::span<uint32_t> rows, BoxPlace box,
             std::span<Neighbor> keys);
  void FillLeaf(const Points& points, std::span<const uint32_t> rows, BoxPlace box);

  Metric metric_;
  size_t features_;
  size_t dimensions_;
  size_t groups_;
  std::vector<Node> nodes_;
  // For each node and dimension, the boxes of the node's children.
  std::vector<BoxSides> boxes_;
  // The points in the order of the leaves, padded to whole leaves.
  std::vector<uint32_t> rows_;
  std::vector<double> numbers_;
  std::vector<Code> codes_;
};

}  // namespace tabserve
