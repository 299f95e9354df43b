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
  for (const auto [field, first_place] : layout.code_probes) {
    const Code* codes = block.input<Code>(field).data() + rows.first;
    ++column;
    for (size_t row = 0; row < rows.count; ++row) {
      const uint32_t bit = PlaceOf(codes[row]) - first_place;
      column[row * stride] = uint64_t{bit < CodeProbe::kPlaces} << bit % CodeProbe::kPlaces;
    }
  }
}

// Each pass takes every walker a little further and drops those that have arrived, with no branch
// that depends on the data. Walkers are independent, so their cache misses overlap.
void WalkToLeaves(const Layout& layout, const uint64_t* cells, size_t rows,
                  std::span<uint32_t> nodes, Walker* walkers) {
  const Node* const all = layout.nodes.data();
  const size_t stride = CellsPerRow(layout);
  cells += layout.number_probes.size();

  Walker* end = walkers;
  const auto advance = [&](Walker walker) {
    const uint64_t* row = cells + walker.first_cell;
    const uint32_t halfway = Follow(all[nodes[walker.position]], row);
    const uint32_t reached = Follow(all[halfway], row);
    __builtin_prefetch(all + reached);
    nodes[walker.position] = reached;
    *end = walker;
    end += reached != halfway;
  };
  for (uint32_t position = 0, cell = 0; position < nodes.size(); ++position) {
    advance({position, cell});
    cell = cell + stride == rows * stride ? 0 : cell + stride;
  }
  while (end != walkers) {
    const std::span<const Walker> pass(walkers, end);
    end = walkers;
    for (const Walker walker : pass) advance(walker);
  }
}

}  // namespace tabserve::trees
