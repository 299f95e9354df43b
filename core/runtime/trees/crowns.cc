#include "tabserve/runtime/trees/crowns.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace tabserve::trees {
namespace {

constexpr uint32_t kMostLabels = 255;
// A step costs each row about a hundredth of what a walk's does. So in a tree that does not fit,
// a split is worth a step if about that share of the leaves, and so of the rows, lie below it.
constexpr uint32_t kStepsPerWalk = 100;

class Builder {
 public:
  Builder(const Layout& layout, Crowns& crowns) : layout_(layout), crowns_(crowns) {}

  void Add(const Layout::Tree& tree) {
    const bool fits = tree.end - tree.root < 2 * kMostLabels;
    if (!fits) CountLeaves(tree);
    Crown crown{.first_step = static_cast<uint32_t>(crowns_.steps.size()),
                .first_exit = static_cast<uint32_t>(crowns_.exit_nodes.size()),
                .is_whole = true};
    std::array<uint32_t, kMostLabels + 1> exits;
    exits[0] = exits[1] = tree.root;
    uint32_t labels = 1;
    const auto leaves_below = [&](uint8_t label) { return leaves_[exits[label] - tree.root]; };
    const auto enqueue = [&](uint8_t label) {
      if (layout_.IsListed(exits[label])) {
        crown.is_whole = false;
      } else if (!layout_.IsLeaf(exits[label])) {
        queue_.push_back(label);
      }
    };
    queue_.clear();
    enqueue(1);
    for (size_t turn = 0; turn < queue_.size(); ++turn) {
      const auto waiting = queue_.begin() + static_cast<ptrdiff_t>(turn);
      if (!fits && labels < kMostLabels) {
        std::iter_swap(waiting, std::ranges::max_element(waiting, queue_.end(), {}, leaves_below));
      }
      const uint8_t label = *waiting;
      if (labels == kMostLabels || (!fits && leaves_below(label) < leaves_[0] / kStepsPerWalk)) {
        crown.is_whole = false;
        break;
      }
      const uint32_t children = AddSplit(exits[label], label, ++labels);
      exits[label] = children;
      exits[labels] = children + 1;
      enqueue(label);
      enqueue(labels);
    }
    for (uint32_t label = 0; label <= labels; ++label) {
      crowns_.exit_nodes.push_back(exits[label]);
      crowns_.exit_values.push_back(std::bit_cast<double>(layout_.nodes[exits[label]].operand));
    }
    crown.end_step = crowns_.steps.size();
    crowns_.trees.push_back(crown);
  }

  // Only once all thresholds are known can the steps be told their lanes.
  void AssignLanes() {
    std::map<int, std::vector<uint32_t>> number_tests;
    for (uint32_t id = 0; id < tests_.size(); ++id) {
      Test& test = tests_[id];
      if (test.probe < 0) {
        number_tests[layout_.number_probes[~test.probe].field].push_back(id);
        continue;
      }
      const auto [field, first_place] = layout_.code_probes[test.probe - 1];
      test.lane_offset = NewLane();
      crowns_.code_lanes.push_back(
          {test.lane_offset, field, first_place + static_cast<uint32_t>(test.operand)});
    }
    for (auto& [field, ids] : number_tests) RankField(field, ids);
    for (Step& step : crowns_.steps) {
      const Test& test = tests_[step.lane_offset];
      step.lane_offset = test.lane_offset;
      step.bias = test.bias;
    }
  }

 private:
  // What steps share. The operand of a test on codes is the first bit that it looks at.
  struct Test {
    int32_t probe;
    uint64_t operand;
    uint32_t lane_offset = 0;
    int8_t bias = 0;
  };

  void CountLeaves(const Layout::Tree& tree) {
    leaves_.resize(tree.end - tree.root);
    for (uint32_t node = tree.end; node-- > tree.root;) {
      const uint32_t children = layout_.nodes[node].next - tree.root;
      leaves_[node - tree.root] = layout_.nodes[node].probe == 0
                                      ? layout_.IsLeaf(node)
                                      : leaves_[children] + leaves_[children + 1];
    }
  }

  // Adds the steps of a node and of the rest of its chain. Returns the first of their children.
  uint32_t AddSplit(uint32_t node, uint8_t label, uint8_t new_label) {
    do {
      const auto [operand, probe, children] = layout_.nodes[node];
      if (probe < 0) {
        NewStep(probe, operand, new_label).labels.fill(label);
        return children;
      }
      for (uint32_t first = 0; first < CodeProbe::kPlaces; first += CodeLane::kPlaces) {
        auto bits = static_cast<uint16_t>(operand >> first);
        if (bits == 0) continue;
        Step& step = NewStep(probe, first, new_label);
        for (; bits != 0; bits &= bits - 1) step.labels[std::countr_zero(bits)] = label;
      }
      node = children;
    } while (layout_.IsJump(node + 1));
    return node;
  }

  // Until AssignLanes, a step's lane offset is the position of its test.
  Step& NewStep(int32_t probe, uint64_t operand, uint8_t new_label) {
    const auto [known, is_new] = test_ids_.try_emplace({probe, operand}, tests_.size());
    if (is_new) tests_.push_back({probe, operand});
    return crowns_.steps.emplace_back(Step{.lane_offset = known->second, .new_label = new_label});
  }

  void RankField(int field, std::vector<uint32_t>& ids) {
    std::ranges::sort(ids, {}, [&](uint32_t id) { return tests_[id].operand; });
    std::vector<uint64_t> keys;
    std::vector<NumberLane> lanes;
    for (const uint32_t id : ids) {
      Test& test = tests_[id];
      if (keys.empty() || keys.back() != test.operand) keys.push_back(test.operand);
      const int position = static_cast<int>(keys.size()) - 1;
      const int first_rank = position - position % NumberLane::kThresholds;
      const bool missing_passes = layout_.number_probes[~test.probe].missing_passes;
      const auto lane = std::find_if(lanes.rbegin(), lanes.rend(), [&](const NumberLane& known) {
        return known.first_rank == first_rank && known.missing_passes == missing_passes;
      });
      test.lane_offset =
          lane != lanes.rend()
              ? lane->offset
              : lanes.emplace_back(NumberLane{NewLane(), first_rank, missing_passes}).offset;
      test.bias = static_cast<int8_t>(position + 1 - first_rank + INT8_MIN);
    }
    crowns_.ranked_fields.push_back({field, RankTable(keys), std::move(lanes)});
  }

  uint32_t NewLane() {
    return std::exchange(crowns_.strip_bytes, crowns_.strip_bytes + kStripRows);
  }

  const Layout& layout_;
  Crowns& crowns_;
  std::vector<Test> tests_;
  absl::flat_hash_map<std::pair<int32_t, uint64_t>, uint32_t> test_ids_;
  // For the tree being added: the leaves below each node, and the labels that are at a split.
  std::vector<uint32_t> leaves_;
  std::vector<uint8_t> queue_;
};

}  // namespace

Crowns FindCrowns(const Layout& layout) {
  Crowns crowns;
  const size_t usual_steps = std::min(layout.nodes.size() / 2, layout.trees.size() * kMostLabels);
  crowns.steps.reserve(usual_steps);
  crowns.exit_nodes.reserve(usual_steps + 2 * layout.trees.size());
  crowns.exit_values.reserve(usual_steps + 2 * layout.trees.size());
  Builder builder(layout, crowns);
  for (const Layout::Tree& tree : layout.trees) builder.Add(tree);
  builder.AssignLanes();
  return crowns;
}

}  // namespace tabserve::trees
