#include "tabserve/runtime/trees/small_walks.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace tabserve::trees {
namespace {

// The most steps that lead to a leaf.
uint32_t DepthOf(const Layout& layout, const Layout::Tree& tree) {
  std::vector<uint32_t> depths(tree.end - tree.root);
  for (uint32_t node = tree.end; node-- > tree.root;) {
    if (layout.IsLeaf(node)) continue;
    const uint32_t* children = &depths[layout.nodes[node].next - tree.root];
    depths[node - tree.root] = 1 + std::max(children[0], layout.IsJump(node) ? 0 : children[1]);
  }
  return depths[0];
}

}  // namespace

// Numbers the distinct tests by probe and then by operand, from 1.
class SmallWalks::TestNumbers {
 public:
  using Test = std::pair<int32_t, uint64_t>;

  explicit TestNumbers(const Layout& layout) {
    for (const Node& node : layout.nodes) {
      if (node.probe != 0 && numbers_.try_emplace({node.probe, node.operand}).second) {
        tests_.emplace_back(node.probe, node.operand);
      }
    }
    std::ranges::sort(tests_);
    for (size_t i = 0; i < tests_.size(); ++i) numbers_[tests_[i]] = i + 1;
  }

  std::span<const Test> tests() const { return tests_; }
  uint16_t Of(const Node& node) const {
    return node.probe == 0 ? 0 : numbers_.at({node.probe, node.operand});
  }

 private:
  std::vector<Test> tests_;
  absl::flat_hash_map<Test, uint16_t> numbers_;
};

std::optional<SmallWalks> SmallWalks::Create(const Layout& layout) {
  const auto is_large = [](const Layout::Tree& tree) {
    return tree.end - tree.root > UINT16_MAX / kTeamTrees;
  };
  if (!layout.list_probes.empty() || std::ranges::any_of(layout.trees, is_large)) {
    return std::nullopt;
  }
  const TestNumbers numbers(layout);
  const size_t code_tests =
      std::ranges::count_if(numbers.tests(), [](const auto& test) { return test.first > 0; });
  // In units of what walking one tree this way saves.
  const size_t cost = 4 * layout.number_probes.size() + code_tests / 16;
  if (numbers.tests().size() > UINT16_MAX || cost > layout.trees.size()) return std::nullopt;
  SmallWalks walks;
  walks.AddTests(layout, numbers);
  walks.AddTeams(layout, numbers);
  return walks;
}

void SmallWalks::AddTests(const Layout& layout, const TestNumbers& numbers) {
  const std::span tests = numbers.tests();
  test_count_ = tests.size() + 1;
  size_t longest = 0;
  for (auto test = tests.begin(); test != tests.end();) {
    const int32_t probe = test->first;
    std::vector<uint64_t> operands;
    for (; test != tests.end() && test->first == probe; ++test) operands.push_back(test->second);
    if (probe < 0) {
      longest = std::max(longest, operands.size());
      number_tests_.push_back({layout.number_probes[~probe], RankTable(operands),
                               static_cast<uint32_t>(operands.size())});
    } else {
      code_tests_.push_back({layout.code_probes[probe - 1], std::move(operands)});
    }
  }
  ones_then_zeros_.assign(longest, 1);
  ones_then_zeros_.resize(2 * longest);
}

void SmallWalks::AddTeams(const Layout& layout, const TestNumbers& numbers) {
  std::vector<std::pair<uint32_t, uint32_t>> by_depth;
  by_depth.reserve(layout.trees.size());
  for (const Layout::Tree& tree : layout.trees) {
    by_depth.emplace_back(DepthOf(layout, tree), by_depth.size());
  }
  std::ranges::sort(by_depth);
  for (size_t first = 0; first < by_depth.size(); first += kTeamTrees) {
    Team& team = teams_.emplace_back(Team{.first_node = static_cast<uint32_t>(nodes_.size())});
    for (size_t place = 0; place < kTeamTrees; ++place) {
      const auto [depth, tree] = by_depth[std::min(first + place, by_depth.size() - 1)];
      const auto [root, end, score] = layout.trees[tree];
      team.depth = depth;
      team.trees[place] = tree;
      team.roots[place] = nodes_.size() - team.first_node;
      team.shifts[place] = root - team.roots[place];
      for (const Node& node : std::span(layout.nodes.data() + root, end - root)) {
        nodes_.push_back({numbers.Of(node), static_cast<uint16_t>(node.next - team.shifts[place])});
      }
    }
  }
}

void SmallWalks::MakeTests(const Block& block, size_t row, uint8_t* outcomes) const {
  *outcomes++ = 0;
  const uint8_t* zeros = ones_then_zeros_.data() + ones_then_zeros_.size() / 2;
  for (const auto& [probe, ranks, count] : number_tests_) {
    int32_t passed = 0;
    ranks.Rank(block.input<double>(probe.field).subspan(row, 1),
               probe.missing_passes ? static_cast<int32_t>(count) : 0, &passed);
    outcomes = std::copy_n(zeros - passed, count, outcomes);
  }
  for (const auto& [probe, operands] : code_tests_) {
    const uint64_t cell = probe.CellOf(block.input<Code>(probe.field)[row]);
    for (const uint64_t operand : operands) *outcomes++ = (operand & cell) != 0;
  }
}

void SmallWalks::FindLeaves(const Block& block, RowRange rows, uint32_t* leaves) const {
  uint8_t* const outcomes = block.Scratch<uint8_t>(test_count_).data();
  for (size_t row = 0; row < rows.count; ++row) {
    MakeTests(block, rows.first + row, outcomes);
    for (const Team& team : teams_) {
      const SmallNode* const nodes = &nodes_[team.first_node];
      size_t at[kTeamTrees];
#pragma GCC unroll 16
      for (size_t place = 0; place < kTeamTrees; ++place) at[place] = team.roots[place];
      // A leaf leads to itself, so a walk that arrives early does no harm.
      for (uint32_t steps = team.depth; steps > 0; --steps) {
#pragma GCC unroll 16
        for (size_t& node : at) node = size_t{nodes[node].next} + outcomes[nodes[node].test];
      }
#pragma GCC unroll 16
      for (size_t place = 0; place < kTeamTrees; ++place) {
        leaves[team.trees[place] * rows.count + row] = at[place] + team.shifts[place];
      }
    }
  }
}

}  // namespace tabserve::trees
