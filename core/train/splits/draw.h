// One split with sides of given sizes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tabserve/train/splits/split.h"
#include "tabserve/train/splits/strata.h"

namespace tabserve {

// In rows. Together they may be fewer than there are.
struct SideSizes {
  size_t train;
  size_t test;
};

// Draws as near those sizes as the rows allow. With an order, the latest rows are tested and the
// earliest trained on; with groups, whole groups are drawn; otherwise each stratum keeps its share,
// and at least one row to train on.
Split DrawSplit(const RowFacts& facts, const Strata& strata, SideSizes sizes, uint64_t seed);

// Cuts rows in order of time. Rows at one time stay together, so a cut moves to the nearest change.
class Timeline {
 public:
  explicit Timeline(const RowFacts& facts);

  // Tests the rows from the `begin`th earliest up to the `end`th, and trains on those more than
  // `gap` rows before them. A group with rows on both sides keeps them on one side only.
  Split Cut(size_t begin, size_t end, size_t gap, uint64_t seed) const;

 private:
  // Positions at which the time changes.
  size_t ChangeBefore(size_t position) const;
  size_t NearestChange(size_t position) const;

  std::vector<RowIndex> rows_;
  std::vector<double> times_;
  std::vector<int32_t> groups_;
  bool is_in_order_;
};

}  // namespace tabserve
