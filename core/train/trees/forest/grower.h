#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tabserve/train/trees/forest/splitter.h"
#include "tabserve/train/trees/grown_tree.h"

namespace tabserve::trees {

// All that the trees of one forest have in common.
struct ForestPlan {
  std::span<const ForestColumn> columns;
  std::span<const double> targets;
  // Empty if all are 1.
  std::span<const double> weights;
  // The rows whose weight is not 0.
  std::span<const RowIndex> rows;
  // How many rows a tree draws. With 0 it takes each row once.
  size_t draws = 0;
  // If not 0, the targets are this many classes, which are to weigh the same in each tree's draw.
  int balanced_classes = 0;

  SplitRules rules;
  size_t max_features = 0;
  // Per unit of the tree's weight.
  double least_gain = 0;
  Cut limits;
  // Whether the trees will be cut to tighter limits, so that splits must keep their values.
  bool will_be_cut = false;
};

// A node's random choices depend only on `seed` and its path from the root. So growing within
// tighter limits gives the same tree as growing within these and cutting it.
GrownTree GrowForestTree(const ForestPlan& plan, uint64_t seed);

}  // namespace tabserve::trees
