// Takes rows down trees one node at a time. Its cost grows with depth, and not with size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tabserve/runtime/plan/block.h"
#include "tabserve/runtime/trees/layout.h"

namespace tabserve::trees {

// Rows [first, first + count) of a block.
struct RowRange {
  size_t first;
  size_t count;
};

inline size_t CellsPerRow(const Layout& layout) {
  return layout.number_probes.size() + 1 + layout.code_probes.size() + layout.list_probes.size();
}

// Writes CellsPerRow cells for each row.
void FillCells(const Layout& layout, const Block& block, RowRange rows, uint64_t* cells);

// A row that has not reached its leaf in some tree.
struct Walker {
  uint32_t node;
  // In the array of results.
  uint32_t position;
  const uint64_t* cells;
};

// `nodes` holds, tree after tree, the node that each of `rows` rows is at. Moves each on to its
// leaf. `walkers` is scratch memory of the same length.
void WalkToLeaves(const Layout& layout, const uint64_t* cells, size_t rows,
                  std::span<uint32_t> nodes, Walker* walkers);

}  // namespace tabserve::trees
