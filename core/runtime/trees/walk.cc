#include "tabserve/runtime/trees/walk.h"

#include "tabserve/runtime/trees/ranks.h"

namespace tabserve::trees {
namespace {

// `cells` points at the cell of probe 0.
inline uint32_t Follow(const Node& node, const uint64_t* cells) {
  const int64_t probe = node.probe;
  const auto is_number = static_cast<uint64_t>(probe >> 63);
  return node.next + ((node.operand & is_number) < (cells[probe] & (node.operand | is_number)));
}

// A binary search with no branch on the cell, so that the searches of several walkers overlap.
inline uint32_t FollowList(const Layout& layout, const Node& node, const uint64_t* cells) {
  const uint64_t place = cells[1 + layout.code_probes.size() + (node.probe - kFirstListProbe)];
  const uint32_t* first = layout.listed_places.data() + static_cast<uint32_t>(node.operand);
  size_t length = node.operand >> 32;
  for (; length > 1; length -= length / 2) first += first[length / 2] <= place ? length / 2 : 0;
  return node.next + (length == 1 && *first == place);
}

constexpr int kStepsPerPass = 2;

// Each pass takes every walker a few nodes further and drops those that have arrived, with no
// branch that depends on the data. A walker's next node is fetched while all the others take their
// step.
template <typename Step>
void Walk(const Layout& layout, const uint64_t* cells, size_t rows, std::span<uint32_t> nodes,
          Walker* walkers, Step follow) {
  const Node* const all = layout.nodes.data();
  const size_t stride = CellsPerRow(layout);
  cells += layout.number_probes.size();

  size_t count = 0;
  for (size_t first = 0; first < nodes.size(); first += rows) {
    for (size_t row = 0; row < rows; ++row, ++count) {
      walkers[count] = {nodes[count], static_cast<uint32_t>(count), cells + row * stride};
    }
  }
  while (count > 0) {
    const std::span<Walker> pass(walkers, count);
    for (int step = 0; step < kStepsPerPass; ++step) {
      for (Walker& walker : pass) {
        walker.node = follow(all[walker.node], walker.cells);
        __builtin_prefetch(all + walker.node);
      }
    }
    // In a loop of its own, so that no step waits to learn where an earlier walker is stored.
    count = 0;
    for (const Walker walker : pass) {
      nodes[walker.position] = walker.node;
      walkers[count] = walker;
      count += all[walker.node].next != walker.node;
    }
  }
}

}  // namespace

void FillCells(const Layout& layout, const Block& block, RowRange rows, uint64_t* cells) {
  const size_t stride = CellsPerRow(layout);
  uint64_t* const middle = cells + layout.number_probes.size();
  for (size_t row = 0; row < rows.count; ++row) middle[row * stride] = 0;

  uint64_t* column = middle;
  for (const auto [field, missing_passes] : layout.number_probes) {
    const double* numbers = block.input<double>(field).data() + rows.first;
    const uint64_t missing = missing_passes ? UINT64_MAX : 0;
    --column;
    for (size_t row = 0; row < rows.count; ++row) {
      column[row * stride] = IsMissing(numbers[row]) ? missing : KeyOf(numbers[row]);
    }
  }
  column = middle;
  for (const CodeProbe probe : layout.code_probes) {
    const Code* codes = block.input<Code>(probe.field).data() + rows.first;
    ++column;
    for (size_t row = 0; row < rows.count; ++row) column[row * stride] = probe.CellOf(codes[row]);
  }
  for (const int field : layout.list_probes) {
    const Code* codes = block.input<Code>(field).data() + rows.first;
    ++column;
    for (size_t row = 0; row < rows.count; ++row) column[row * stride] = PlaceOf(codes[row]);
  }
}

void WalkToLeaves(const Layout& layout, const uint64_t* cells, size_t rows,
                  std::span<uint32_t> nodes, Walker* walkers) {
  if (layout.list_probes.empty()) {
    return Walk(layout, cells, rows, nodes, walkers,
                [](const Node& node, const uint64_t* own) { return Follow(node, own); });
  }
  Walk(layout, cells, rows, nodes, walkers, [&](const Node& node, const uint64_t* own) {
    return node.probe < kFirstListProbe ? Follow(node, own) : FollowList(layout, node, own);
  });
}

}  // namespace tabserve::trees
