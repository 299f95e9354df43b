// A checked ensemble, as an array of nodes that all make the same test.
//
// A row is first turned into 64-bit cells, one for each probe. A number's cell is its key, and a
// node passes if that is above its operand. A code's cell has one bit set, and a node passes if its
// operand has that bit. So missing values, categories and indicators need no branch of their own.
// Only a category with very many values is tested otherwise, by a search in a list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/plan/schema.h"

namespace tabserve {
namespace fitted {
class TreeEnsemble;
}

namespace trees {

// Numbers the codes from 0, starting with the unknown and the missing one.
constexpr uint32_t PlaceOf(Code code) { return static_cast<uint32_t>(code) - kUnknownCode; }

struct NumberProbe {
  int field;
  bool missing_passes;
};

// Has a bit for each of 64 places in a row.
struct CodeProbe {
  static constexpr uint32_t kPlaces = 64;
  int field;
  uint32_t first_place;

  uint64_t CellOf(Code code) const {
    const uint32_t bit = PlaceOf(code) - first_place;
    return uint64_t{bit < kPlaces} << bit % kPlaces;
  }
};

// A category with more values than this would need too many code probes, and too long chains.
inline constexpr size_t kMostProbedValues = 1024;
// The cell of a list probe is a code's place.
inline constexpr int32_t kFirstListProbe = 1 << 30;

// A leaf never passes and leads to itself. A jump never passes and leads elsewhere: a set that
// spans several probes is a chain of nodes, all of which but the last pass to a jump.
struct Node {
  // In a leaf: the bits of its value, or where its values start in Layout::leaf_values. With a list
  // probe: where its list starts in Layout::listed_places, and in the upper half its length.
  uint64_t operand;
  // Number probe i is -1 - i, code probe i is 1 + i, and list probe i is kFirstListProbe + i. The
  // cell of probe 0 is always 0.
  int32_t probe;
  // Where a row goes if it fails. If it passes, it goes to the node after that one.
  uint32_t next;
};

struct Layout {
  struct Tree {
    // Its nodes are [root, end), and each leads only to later ones or to itself.
    uint32_t root;
    uint32_t end;
    int score;
  };

  Buffer<Node> nodes;
  // Ordered by score, and otherwise as they were fitted.
  std::vector<Tree> trees;
  std::vector<NumberProbe> number_probes;
  std::vector<CodeProbe> code_probes;
  // The field of each.
  std::vector<int> list_probes;
  // The places that pass, list after list, each ascending.
  std::vector<uint32_t> listed_places;
  // The number of values in a leaf.
  size_t leaf_width = 1;
  // Empty if that is 1.
  std::vector<double> leaf_values;
  std::vector<double> base_scores;
  double divisor = 1;
  bool sums_in_float32 = false;

  bool IsLeaf(uint32_t node) const { return nodes[node].next == node; }
  bool IsListed(uint32_t node) const { return nodes[node].probe >= kFirstListProbe; }
  bool IsJump(uint32_t node) const { return nodes[node].probe == 0 && !IsLeaf(node); }
};

// `features` includes those that the ensemble's encodings make. Checks every index and size.
absl::StatusOr<Layout> LayOut(const fitted::TreeEnsemble& ensemble, const Schema& features);

}  // namespace trees
}  // namespace tabserve
