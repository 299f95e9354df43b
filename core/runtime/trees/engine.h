#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tabserve/runtime/plan/block.h"
#include "tabserve/runtime/trees/crowns.h"
#include "tabserve/runtime/trees/layout.h"
#include "tabserve/runtime/trees/small_walks.h"
#include "tabserve/runtime/trees/walk.h"

namespace tabserve::trees {

// Scores rows with an ensemble. Many rows are swept through each tree's crown and walk whatever
// lies below it; a few rows walk all the way. Either way a row's leaves are added in the order of
// the trees, so it gets the same bits. Immutable, so threads may share it.
class Engine {
 public:
  explicit Engine(Layout layout);

  // The block's inputs are the features, and its outputs the scores.
  void Score(const Block& block) const;

  double nanoseconds_per_row() const;

 private:
  // Consecutive trees that add to the same score, and that fit in the cache together.
  struct Group {
    size_t first;
    size_t count;
    int score;
    // Whether every crown is whole.
    bool is_whole;
  };
  struct Scratch;

  void WalkTile(const Block& block, RowRange rows, const Scratch& scratch) const;
  void SweepTile(const Block& block, RowRange rows, const Scratch& scratch) const;
  // These take the rows' positions in the tile.
  void SweepGroup(const Group& group, RowRange strip, const Scratch& scratch) const;
  void AddLeaves(const Group& group, const uint32_t* leaves, RowRange rows,
                 const Scratch& scratch) const;

  Layout layout_;
  Crowns crowns_;
  std::optional<SmallWalks> small_walks_;
  std::vector<Group> groups_;
  // The same trees in as few groups as can be, for rows that only walk.
  std::vector<Group> runs_;
  bool is_whole_ = true;
  // How many rows have their cells and lanes made at once.
  size_t tile_rows_;
};

}  // namespace tabserve::trees
