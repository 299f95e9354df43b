// Finds one row's leaves with no walking, which suits a few rows and small trees.
//
// Each leaf has a bit, with those that a split's failing side leads to before the others. A test
// that passes rules out its failing side, so a row reaches the first leaf that no test rules out
// (as in QuickScorer, by Lucchese and others). The leaves of neighbouring trees share a cache line,
// and what a feature rules out of a line is worked out beforehand for each of its ranks or codes.
// That leaves one look-up for each feature and line.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tabserve/runtime/plan/block.h"
#include "tabserve/runtime/trees/crowns.h"
#include "tabserve/runtime/trees/layout.h"
#include "tabserve/runtime/trees/walk.h"

namespace tabserve::trees {

// A source is a ranked field of the crowns, or after those a code probe. A slot stands for the
// values of a source that no test tells apart.
struct Sieve {
  struct alignas(64) Line {
    static constexpr uint32_t kBits = 512;
    std::array<uint64_t, kBits / 64> words{};

    Line& operator|=(const Line& other) {
#pragma GCC unroll 8
      for (size_t word = 0; word < words.size(); ++word) words[word] |= other.words[word];
      return *this;
    }
    bool operator==(const Line&) const = default;
  };

  size_t lines = 0;
  // By source, with one more for the end.
  std::vector<uint32_t> first_slots;
  // By slot and then by line, a position in `ruled_out`.
  std::vector<uint32_t> choices;
  std::vector<Line> ruled_out;
  // By tree. Bits count on from one line to the next.
  std::vector<uint32_t> first_bits;
  // By bit.
  std::vector<uint32_t> leaves;
};

// Every crown must be whole. Absent if walking would be quicker, or the sieve too large.
std::optional<Sieve> MakeSieve(const Layout& layout, const Crowns& crowns);

// Writes the rows' leaves to `nodes`, tree after tree.
void Sift(const Sieve& sieve, const Layout& layout, const Crowns& crowns, const Block& block,
          RowRange rows, uint32_t* nodes);

}  // namespace tabserve::trees
