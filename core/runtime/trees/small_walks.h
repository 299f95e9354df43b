// Takes one row down many small trees, with cheaper steps than those of walk.h.
//
// The trees share most of their tests, so each distinct test is first made once, and its outcome
// kept in a byte. A node is then four bytes, a step is three loads and a sum, and several trees are
// walked side by side in registers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tabserve/runtime/plan/block.h"
#include "tabserve/runtime/trees/layout.h"
#include "tabserve/runtime/trees/ranks.h"
#include "tabserve/runtime/trees/walk.h"

namespace tabserve::trees {

// Immutable, so threads may share it.
class SmallWalks {
 public:
  // Absent if making every test would cost more than it saves, if tests or nodes are too many for
  // 16 bits, or if there are list probes.
  static std::optional<SmallWalks> Create(const Layout& layout);

  // Writes the rows' leaves, as nodes of the layout, tree after tree.
  void FindLeaves(const Block& block, RowRange rows, uint32_t* leaves) const;

 private:
  static constexpr size_t kTeamTrees = 10;

  // As a Node, but `next` counts from the first node of its team. Test 0 never passes.
  struct SmallNode {
    uint16_t test;
    uint16_t next;
  };

  // Trees of about the same depth, which are walked together. The last team may repeat a tree.
  struct Team {
    uint32_t first_node;
    uint32_t depth;
    std::array<uint16_t, kTeamTrees> roots;
    std::array<uint32_t, kTeamTrees> trees;
    // Added to a tree's small node, it gives the layout's node.
    std::array<uint32_t, kTeamTrees> shifts;
  };

  // The tests of one probe, by ascending operand. They are numbered on from one probe to the next.
  struct NumberTests {
    NumberProbe probe;
    RankTable ranks;
    uint32_t count;
  };
  struct CodeTests {
    CodeProbe probe;
    std::vector<uint64_t> operands;
  };

  class TestNumbers;

  void AddTests(const Layout& layout, const TestNumbers& numbers);
  void AddTeams(const Layout& layout, const TestNumbers& numbers);
  void MakeTests(const Block& block, size_t row, uint8_t* outcomes) const;

  std::vector<NumberTests> number_tests_;
  std::vector<CodeTests> code_tests_;
  size_t test_count_ = 0;
  // Ones and then as many zeros. The outcomes of a number's tests are some stretch of it.
  std::vector<uint8_t> ones_then_zeros_;
  std::vector<SmallNode> nodes_;
  std::vector<Team> teams_;
};

}  // namespace tabserve::trees
