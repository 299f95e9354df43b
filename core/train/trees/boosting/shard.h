#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/trees/boosting/kernels.h"

namespace tabserve::trees {

// The rows that a tree is grown on.
struct Bag {
  // A flag for each row.
  std::span<const uint8_t> is_training;
  // Of the training rows.
  double share = 1;
  uint64_t seed = 0;
};

// One thread's part of the rows, sorted into the leaves of the tree being grown. Rows outside the
// bag are carried along, so that their scores can be updated too.
class alignas(64) Shard {
 public:
  // Shard `index` of `count`.
  Shard(size_t rows, size_t index, size_t count);

  // Puts all rows in leaf 0.
  void Reset(const Bag& bag);
  // The leaf keeps the rows that go left, and the others make a new last leaf.
  void Split(int leaf, const Fork& fork);
  // Adds each leaf's value to the scores of its rows.
  void AddValues(std::span<const double> values, double* scores) const;

  // Those in the bag, ascending.
  std::span<const RowIndex> rows_of(int leaf) const { return grown_.leaves[leaf]; }

 private:
  struct Rows {
    Buffer<RowIndex> rows;
    std::vector<std::span<RowIndex>> leaves;
  };

  size_t table_rows_;
  size_t index_;
  size_t count_;
  Rows grown_;
  Rows carried_;
  Buffer<RowIndex> scratch_;
};

}  // namespace tabserve::trees
