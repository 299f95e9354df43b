#include "tabserve/runtime/trees/engine.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <utility>

#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/runtime/trees/sweep.h"

namespace tabserve::trees {
namespace {

constexpr size_t kGroupTrees = 8;
constexpr size_t kGroupBytes = 256 << 10;
constexpr size_t kTileBytes = 4 << 20;

// A vector that straddles two cache lines costs two loads.
template <typename T>
T* AlignedScratch(const Block& block, size_t count) {
  constexpr size_t kLine = 64;
  size_t bytes = count * sizeof(T) + kLine;
  void* start = block.Scratch<std::byte>(bytes).data();
  return static_cast<T*>(std::align(kLine, count * sizeof(T), start, bytes));
}

// A row's sum stays in a register across the trees.
template <typename Sum, size_t kTrees>
void AddExitValues(const Crowns& crowns, size_t first_tree, const uint8_t* labels,
                   std::span<double> sums) {
  const double* values[kTrees];
  for (size_t tree = 0; tree < kTrees; ++tree) {
    values[tree] = &crowns.exit_values[crowns.trees[first_tree + tree].first_exit];
  }
  for (size_t row = 0; row < sums.size(); ++row) {
    auto sum = static_cast<Sum>(sums[row]);
#pragma GCC unroll 8
    for (size_t tree = 0; tree < kTrees; ++tree)
      sum += static_cast<Sum>(values[tree][labels[tree * kStripRows + row]]);
    sums[row] = sum;
  }
}

template <typename Sum>
void AddGroupExitValues(const Crowns& crowns, size_t first_tree, size_t trees,
                        const uint8_t* labels, std::span<double> sums) {
  if (trees == kGroupTrees)
    return AddExitValues<Sum, kGroupTrees>(crowns, first_tree, labels, sums);
  for (size_t tree = 0; tree < trees; ++tree) {
    AddExitValues<Sum, 1>(crowns, first_tree + tree, labels + tree * kStripRows, sums);
  }
}

// `leaves` holds a node for each tree in turn and, within it, for each row.
template <typename Sum>
void AddLeafValues(const Node* nodes, std::span<const uint32_t> leaves, std::span<double> sums) {
  for (size_t row = 0; row < sums.size(); ++row) {
    auto sum = static_cast<Sum>(sums[row]);
    for (size_t i = row; i < leaves.size(); i += sums.size()) {
      sum += static_cast<Sum>(std::bit_cast<double>(nodes[leaves[i]].operand));
    }
    sums[row] = sum;
  }
}

}  // namespace

struct Engine::Scratch {
  // A row's sum for a score is at row * row_stride + score * score_stride.
  double* sums;
  size_t row_stride;
  size_t score_stride;
  uint64_t* cells;
  uint32_t* nodes;
  Walker* walkers;
  int8_t* lanes;
  uint8_t* labels;
};

Engine::Engine(Layout layout) : layout_(std::move(layout)), crowns_(FindCrowns(layout_)) {
  size_t group_bytes = 0;
  for (size_t tree = 0; tree < layout_.trees.size(); ++tree) {
    const auto [root, end, score] = layout_.trees[tree];
    const size_t bytes = (end - root) * sizeof(Node);
    const bool starts_run = runs_.empty() || runs_.back().score != score;
    if (starts_run) runs_.push_back({tree, 0, score, false});
    if (starts_run || groups_.back().count == kGroupTrees || group_bytes + bytes > kGroupBytes) {
      groups_.push_back({tree, 0, score, true});
      group_bytes = 0;
    }
    group_bytes += bytes;
    ++runs_.back().count;
    ++groups_.back().count;
    groups_.back().is_whole &= crowns_.trees[tree].is_whole;
    is_whole_ &= crowns_.trees[tree].is_whole;
  }
  if (is_whole_) small_walks_ = SmallWalks::Create(layout_);
  const size_t row_bytes =
      (is_whole_ ? 1 : CellsPerRow(layout_) * sizeof(uint64_t)) + crowns_.strip_bytes / kStripRows;
  tile_rows_ = std::bit_floor(std::clamp<size_t>(kTileBytes / row_bytes, 32, kMaxBlockRows));
}

double Engine::nanoseconds_per_row() const {
  const size_t per_tree = (is_whole_ ? 1 : 20) + layout_.leaf_width / 2;
  return static_cast<double>(1 + layout_.trees.size() * per_tree +
                             4 * crowns_.ranked_fields.size());
}

void Engine::Score(const Block& block) const {
  const size_t scores = layout_.base_scores.size();
  const size_t most_rows = std::min(block.rows(), tile_rows_);
  // A sweep of a few rows costs as much as one of a whole vector.
  const bool sweeps = most_rows >= (small_walks_ ? 6 : is_whole_ ? 3 : 8);
  const size_t walks = sweeps ? kGroupTrees * kStripRows : layout_.trees.size() * most_rows;
  const size_t cells = sweeps && is_whole_ ? 0 : most_rows * CellsPerRow(layout_);
  Scratch scratch{.sums = block.Scratch<double>(most_rows * scores).data(),
                  .row_stride = layout_.leaf_width,
                  .score_stride = layout_.leaf_width == 1 ? most_rows : 1,
                  .cells = block.Scratch<uint64_t>(cells).data(),
                  .nodes = block.Scratch<uint32_t>(walks).data(),
                  .walkers = block.Scratch<Walker>(walks).data()};
  if (sweeps) {
    const size_t strips = (most_rows + kStripRows - 1) / kStripRows;
    scratch.lanes = AlignedScratch<int8_t>(block, strips * crowns_.strip_bytes);
    scratch.labels = AlignedScratch<uint8_t>(block, kGroupTrees * kStripRows);
  }

  for (size_t first = 0; first < block.rows(); first += tile_rows_) {
    const RowRange rows{first, std::min(tile_rows_, block.rows() - first)};
    for (size_t score = 0; score < scores; ++score) {
      double* sums = scratch.sums + score * scratch.score_stride;
      const double base = layout_.base_scores[score];
      for (size_t row = 0; row < rows.count; ++row) sums[row * scratch.row_stride] = base;
    }
    sweeps ? SweepTile(block, rows, scratch) : WalkTile(block, rows, scratch);
    for (size_t score = 0; score < scores; ++score) {
      const double* sums = scratch.sums + score * scratch.score_stride;
      double* out = block.output<double>(score).data() + first;
      for (size_t row = 0; row < rows.count; ++row) {
        out[row] = sums[row * scratch.row_stride] / layout_.divisor;
      }
    }
  }
}

void Engine::WalkTile(const Block& block, RowRange rows, const Scratch& scratch) const {
  if (small_walks_) {
    small_walks_->FindLeaves(block, rows, scratch.nodes);
  } else {
    FillCells(layout_, block, rows, scratch.cells);
    const size_t trees = layout_.trees.size();
    for (size_t row = 0; row < rows.count; ++row) {
      for (size_t tree = 0; tree < trees; ++tree) {
        scratch.nodes[tree * rows.count + row] = layout_.trees[tree].root;
      }
    }
    WalkToLeaves(layout_, scratch.cells, rows.count, {scratch.nodes, trees * rows.count},
                 scratch.walkers);
  }
  for (const Group& run : runs_) {
    AddLeaves(run, scratch.nodes + run.first * rows.count, {0, rows.count}, scratch);
  }
}

void Engine::SweepTile(const Block& block, RowRange rows, const Scratch& scratch) const {
  if (!is_whole_) FillCells(layout_, block, rows, scratch.cells);
  for (size_t first = 0; first < rows.count; first += kStripRows) {
    FillLanes(crowns_, block, {rows.first + first, std::min(kStripRows, rows.count - first)},
              scratch.lanes + first / kStripRows * crowns_.strip_bytes);
  }
  for (const Group& group : groups_) {
    for (size_t first = 0; first < rows.count; first += kStripRows) {
      SweepGroup(group, {first, std::min(kStripRows, rows.count - first)}, scratch);
    }
  }
}

void Engine::SweepGroup(const Group& group, RowRange strip, const Scratch& scratch) const {
  const std::span crowns(&crowns_.trees[group.first], group.count);
  Sweep(crowns_, crowns, scratch.lanes + strip.first / kStripRows * crowns_.strip_bytes,
        strip.count, scratch.labels);

  if (group.is_whole && layout_.leaf_width == 1) {
    const std::span sums(scratch.sums + group.score * scratch.score_stride + strip.first,
                         strip.count);
    const auto add =
        layout_.sums_in_float32 ? AddGroupExitValues<float> : AddGroupExitValues<double>;
    return add(crowns_, group.first, group.count, scratch.labels, sums);
  }
  for (size_t tree = 0; tree < group.count; ++tree) {
    const uint32_t* exits = &crowns_.exit_nodes[crowns[tree].first_exit];
    for (size_t row = 0; row < strip.count; ++row) {
      scratch.nodes[tree * strip.count + row] = exits[scratch.labels[tree * kStripRows + row]];
    }
  }
  if (!group.is_whole) {
    WalkToLeaves(layout_, scratch.cells + strip.first * CellsPerRow(layout_), strip.count,
                 {scratch.nodes, group.count * strip.count}, scratch.walkers);
  }
  AddLeaves(group, scratch.nodes, strip, scratch);
}

void Engine::AddLeaves(const Group& group, const uint32_t* leaves, RowRange rows,
                       const Scratch& scratch) const {
  const Node* nodes = layout_.nodes.data();
  const size_t width = layout_.leaf_width;
  const size_t end = group.count * rows.count;
  double* __restrict sums = scratch.sums + group.score * scratch.score_stride + rows.first * width;
  if (width == 1) {
    const auto add = layout_.sums_in_float32 ? AddLeafValues<float> : AddLeafValues<double>;
    return add(nodes, {leaves, end}, {sums, rows.count});
  }
  const auto values_of = [&](size_t i) { return &layout_.leaf_values[nodes[leaves[i]].operand]; };
  Vectorized([&] {
    constexpr size_t kLeavesAhead = 4;
    constexpr size_t kValuesInLine = 8;
    for (size_t first = 0; first < end; first += rows.count) {
      for (size_t row = 0; row < rows.count; ++row) {
        const double* ahead = values_of(std::min(first + row + kLeavesAhead, end - 1));
        for (size_t i = 0; i < width; i += kValuesInLine) __builtin_prefetch(ahead + i);
        const double* __restrict values = values_of(first + row);
        double* __restrict own = sums + row * width;
        for (size_t score = 0; score < width; ++score) own[score] += values[score];
      }
    }
  });
}

}  // namespace tabserve::trees
