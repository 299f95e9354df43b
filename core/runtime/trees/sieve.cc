#include "tabserve/runtime/trees/sieve.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace tabserve::trees {
namespace {

using Line = Sieve::Line;

// Beyond the caches, look-ups lose to a walk.
constexpr size_t kMostBytes = 8 << 20;
// Walking one tree costs about as much as this many look-ups.
constexpr size_t kLookUpsPerWalk = 16;

// A number's slot is 0 if it is missing, and otherwise one more than its rank.
uint32_t NumberSlot(const RankTable& ranks, double number) {
  int32_t rank = 0;
  ranks.Rank({&number, 1}, -1, &rank);
  return rank + 1;
}

uint32_t RoundUp(uint32_t bit, uint32_t unit) { return (bit + unit - 1) / unit * unit; }

class Builder {
 public:
  Builder(const Layout& layout, const Crowns& crowns) : layout_(layout), crowns_(crowns) {
    sieve_.first_slots.push_back(0);
    const auto add_source = [&](size_t slots) {
      sieve_.first_slots.push_back(sieve_.first_slots.back() + slots);
    };
    for (const RankedField& ranked : crowns.ranked_fields) add_source(ranked.ranks.size() + 2);
    // The last slot of a code probe is for the codes that it has no bit for.
    for (size_t i = 0; i < layout.code_probes.size(); ++i) add_source(CodeProbe::kPlaces + 1);
  }

  std::optional<Sieve> Build() && {
    for (const Layout::Tree& tree : layout_.trees) PlaceTree(tree);
    sieve_.lines = RoundUp(sieve_.leaves.size(), Line::kBits) / Line::kBits;
    const size_t sources = sieve_.first_slots.size() - 1;
    const size_t choices = sieve_.first_slots.back() * sieve_.lines;
    const auto is_too_large = [&] {
      return choices * sizeof(uint32_t) + sieve_.ruled_out.size() * sizeof(Line) > kMostBytes;
    };
    if (sources * sieve_.lines > kLookUpsPerWalk * layout_.trees.size() || is_too_large()) {
      return std::nullopt;
    }
    sieve_.choices.resize(choices);
    sieve_.ruled_out.emplace_back();
    std::vector<Line> by_slot(sieve_.first_slots.back());
    auto test = tests_.begin();
    for (size_t line = 0; line < sieve_.lines; ++line) {
      std::ranges::fill(by_slot, Line());
      for (; test != tests_.end() && test->begin / Line::kBits == line; ++test) {
        Mark(*test, by_slot);
      }
      Choose(line, by_slot);
      if (is_too_large()) return std::nullopt;
    }
    sieve_.ruled_out.shrink_to_fit();
    return std::move(sieve_);
  }

 private:
  // If `node` passes, it rules out the bits [begin, end).
  struct Test {
    uint32_t node;
    uint32_t begin;
    uint32_t end;
  };

  // A tree lies within one line, and within one word if it can.
  void PlaceTree(const Layout::Tree& tree) {
    uint32_t count = 0;
    for (uint32_t node = tree.root; node < tree.end; ++node) count += layout_.IsLeaf(node);
    auto bit = static_cast<uint32_t>(sieve_.leaves.size());
    for (const uint32_t unit : {64U, Line::kBits}) {
      if (bit % unit + count > unit) bit = RoundUp(bit, unit);
    }
    sieve_.leaves.resize(bit);
    sieve_.first_bits.push_back(bit);
    PlaceLeaves(tree.root);
  }

  void PlaceLeaves(uint32_t node) {
    if (layout_.IsLeaf(node)) return sieve_.leaves.push_back(node);
    const auto next = [&](uint32_t link) { return layout_.nodes[link].next; };
    uint32_t last = node;
    while (layout_.IsJump(next(last) + 1)) last = next(last);
    const auto begin = static_cast<uint32_t>(sieve_.leaves.size());
    PlaceLeaves(next(last));
    for (uint32_t link = node; link != next(last); link = next(link)) {
      tests_.push_back({link, begin, static_cast<uint32_t>(sieve_.leaves.size())});
    }
    PlaceLeaves(next(last) + 1);
  }

  // A test on a number marks only the lowest rank that passes it.
  void Mark(const Test& test, std::span<Line> by_slot) const {
    Line failing;
    for (uint32_t bit = test.begin; bit < test.end; ++bit) {
      failing.words[bit % Line::kBits / 64] |= uint64_t{1} << bit % 64;
    }
    const auto [operand, probe, next] = layout_.nodes[test.node];
    const auto& fields = crowns_.ranked_fields;
    if (probe > 0) {
      Line* slots = &by_slot[sieve_.first_slots[fields.size() + probe - 1]];
      for (uint64_t bits = operand; bits != 0; bits &= bits - 1) {
        slots[std::countr_zero(bits)] |= failing;
      }
      return;
    }
    const auto [field, missing_passes] = layout_.number_probes[~probe];
    const auto ranked = std::ranges::lower_bound(fields, field, {}, &RankedField::field);
    Line* slots = &by_slot[sieve_.first_slots[ranked - fields.begin()]];
    slots[NumberSlot(ranked->ranks, NumberOf(operand)) + 1] |= failing;
    if (missing_passes) slots[0] |= failing;
  }

  void Choose(size_t line, std::span<Line> by_slot) {
    for (size_t source = 0; source < crowns_.ranked_fields.size(); ++source) {
      const uint32_t end = sieve_.first_slots[source + 1];
      for (uint32_t slot = sieve_.first_slots[source] + 2; slot < end; ++slot) {
        by_slot[slot] |= by_slot[slot - 1];
      }
    }
    for (size_t slot = 0; slot < by_slot.size(); ++slot) {
      if (by_slot[slot] == sieve_.ruled_out.front()) continue;
      if (by_slot[slot] != sieve_.ruled_out.back()) sieve_.ruled_out.push_back(by_slot[slot]);
      sieve_.choices[slot * sieve_.lines + line] = sieve_.ruled_out.size() - 1;
    }
  }

  const Layout& layout_;
  const Crowns& crowns_;
  Sieve sieve_;
  // In the order of the trees.
  std::vector<Test> tests_;
};

// For each source, finds the choices of the row's slot.
void FindChoices(const Sieve& sieve, const Layout& layout, const Crowns& crowns, const Block& block,
                 size_t row, std::span<const uint32_t*> choices) {
  size_t source = 0;
  const auto choose = [&](uint32_t slot) {
    choices[source] = &sieve.choices[(sieve.first_slots[source] + slot) * sieve.lines];
    __builtin_prefetch(choices[source++]);
  };
  for (const RankedField& ranked : crowns.ranked_fields) {
    choose(NumberSlot(ranked.ranks, block.input<double>(ranked.field)[row]));
  }
  for (const auto [field, first_place] : layout.code_probes) {
    choose(std::min(PlaceOf(block.input<Code>(field)[row]) - first_place, CodeProbe::kPlaces));
  }
}

}  // namespace

std::optional<Sieve> MakeSieve(const Layout& layout, const Crowns& crowns) {
  return Builder(layout, crowns).Build();
}

void Sift(const Sieve& sieve, const Layout& layout, const Crowns& crowns, const Block& block,
          RowRange rows, uint32_t* nodes) {
  constexpr size_t kWords = Line::kBits / 64;
  const std::span choices = block.Scratch<const uint32_t*>(sieve.first_slots.size() - 1);
  uint64_t* const open = block.Scratch<uint64_t>(sieve.lines * kWords).data();
  for (size_t row = 0; row < rows.count; ++row) {
    FindChoices(sieve, layout, crowns, block, rows.first + row, choices);
    for (size_t line = 0; line < sieve.lines; ++line) {
      Line out;
      for (const uint32_t* by_line : choices) out |= sieve.ruled_out[by_line[line]];
#pragma GCC unroll 8
      for (size_t word = 0; word < kWords; ++word) open[line * kWords + word] = ~out.words[word];
    }
    uint32_t* node = nodes + row;
    for (uint32_t bit : sieve.first_bits) {
      // Nothing rules out a tree's last leaf.
      while (open[bit / 64] >> bit % 64 == 0) bit = RoundUp(bit + 1, 64);
      *node = sieve.leaves[bit + std::countr_zero(open[bit / 64] >> bit % 64)];
      node += rows.count;
    }
  }
}

}  // namespace tabserve::trees
