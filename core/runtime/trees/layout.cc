#include "tabserve/runtime/trees/layout.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tabserve/base/memory.h"
#include "tabserve/base/status.h"
#include "tabserve/runtime/plan/plan.h"
#include "tabserve/runtime/trees/ranks.h"
#include "tabserve/v1/fitted/trees.pb.h"

namespace tabserve::trees {
namespace {

template <typename Numbers>
absl::Status CheckFinite(const Numbers& numbers) {
  if (std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
    return absl::OkStatus();
  }
  return InputError("it holds a score that is not finite");
}

absl::Status CheckSizes(const fitted::Tree& tree, size_t leaf_width) {
  const size_t splits = tree.features_size();
  RETURN_IF_ERROR(CheckCount("thresholds", tree.thresholds_size(), splits));
  RETURN_IF_ERROR(CheckCount("missing directions", tree.missing_goes_left_size(), splits));
  RETURN_IF_ERROR(CheckCount("left children", tree.left_children_size(), splits));
  RETURN_IF_ERROR(CheckCount("right children", tree.right_children_size(), splits));
  const size_t leaves = std::clamp<size_t>(tree.leaf_values_size() / leaf_width, 1, splits + 1);
  return CheckCount("leaf values", tree.leaf_values_size(), leaves * leaf_width);
}

class Builder {
 public:
  Builder(const Schema& schema, Layout& layout) : schema_(schema), layout_(layout) {
    for (int field = 0; field < schema.size(); ++field) {
      for (Code code = 0; code < schema[field].width(); ++code) features_.push_back({field, code});
    }
    probes_.resize(schema.size());
  }

  absl::Status Add(const fitted::Tree& tree) {
    RETURN_IF_ERROR(CheckSizes(tree, layout_.leaf_width));
    RETURN_IF_ERROR(CheckFinite(tree.leaf_values()));
    RETURN_IF_ERROR(CheckIndex("score", tree.score(), layout_.base_scores.size()));
    tree_ = &tree;
    sets_read_ = members_read_ = 0;
    first_value_ = layout_.leaf_values.size();
    if (layout_.leaf_width > 1) {
      layout_.leaf_values.insert(layout_.leaf_values.end(), tree.leaf_values().begin(),
                                 tree.leaf_values().end());
    }
    node_of_split_.assign(tree.features_size(), kNoNode);
    const uint32_t root = NewNodes(1);
    PlaceChild(-1, tree.features().empty() ? -1 : 0, root);
    for (int split = 0; split < tree.features_size(); ++split) RETURN_IF_ERROR(AddSplit(split));
    RETURN_IF_ERROR(CheckCount("sets", tree.set_sizes_size(), sets_read_));
    RETURN_IF_ERROR(CheckCount("members of sets", tree.set_members_size(), members_read_));
    layout_.trees.push_back({root, NewNodes(0), layout_.leaf_width > 1 ? 0 : tree.score()});
    return absl::OkStatus();
  }

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;

  struct Feature {
    int field;
    // Its position in its group of indicators.
    Code code;
  };

  absl::Status AddSplit(int split) {
    const uint32_t node = node_of_split_[split];
    if (node == kNoNode) return InputError("nothing leads to split ", split);
    const uint32_t position = tree_->features(split);
    if (position >= features_.size()) {
      return CheckIndex("feature", tree_->features(split), features_.size());
    }
    const auto [field, code] = features_[position];
    const double threshold = tree_->thresholds(split);
    if (std::isnan(threshold)) return InputError("the threshold of split ", split, " is NaN");

    int failing = tree_->left_children(split);
    int passing = tree_->right_children(split);
    uint32_t children = 0;
    if (schema_[field].kind == FieldKind::kNumber) {
      children =
          SetTest(node, NumberProbeOf(field, !tree_->missing_goes_left(split)), KeyOf(threshold));
    } else if (schema_[field].kind == FieldKind::kIndicators) {
      const bool divides = threshold >= 0 && threshold < 1;
      if (threshold < 0) std::swap(failing, passing);
      children =
          SetTest(node, CodeProbeOf(field, PlaceOf(code)), divides ? BitOf(PlaceOf(code)) : 0);
    } else {
      RETURN_IF_ERROR(ReadSet(schema_[field], tree_->missing_goes_left(split)));
      std::swap(failing, passing);
      const bool is_probed = schema_[field].values->size() <= kMostProbedValues;
      children = is_probed ? SetChain(node, field) : SetList(node, field);
    }
    if (PlaceChild(split, failing, children) && PlaceChild(split, passing, children + 1)) {
      return absl::OkStatus();
    }
    return InputError("a child of split ", split, " is not a leaf or a later split of its own");
  }

  // Fills `places_` with the tree's next set, ascending.
  absl::Status ReadSet(const Field& field, bool has_missing) {
    RETURN_IF_ERROR(CheckKind(field, FieldKind::kCategory));
    RETURN_IF_ERROR(CheckIndex("set", sets_read_, tree_->set_sizes_size()));
    const int size = tree_->set_sizes(sets_read_++);
    if (size < 0 || size > tree_->set_members_size() - members_read_) {
      return InputError("a set has a size of ", size, ", which does not match the members");
    }
    places_.assign(has_missing, PlaceOf(kMissingCode));
    for (int i = 0; i < size; ++i) {
      const Code code = tree_->set_members(members_read_++);
      if (code != kUnknownCode) RETURN_IF_ERROR(CheckIndex("category", code, field.values->size()));
      places_.push_back(PlaceOf(code));
    }
    if (field.values->size() + PlaceOf(0) > CodeProbe::kPlaces) std::ranges::sort(places_);
    return absl::OkStatus();
  }

  // Makes `node` test for `places_`, with one link for each probe that they need.
  uint32_t SetChain(uint32_t node, int field) {
    const uint32_t first_children = NewNodes(0);
    auto place = places_.begin();
    do {
      const uint32_t first = places_.empty() ? 0 : *place;
      uint64_t bits = 0;
      for (; place != places_.end() && PageOf(*place) == PageOf(first); ++place) {
        bits |= BitOf(*place);
      }
      node = SetTest(node, CodeProbeOf(field, first), bits);
    } while (place != places_.end());
    for (uint32_t link = first_children; link < node; link += 2) {
      layout_.nodes[link + 1] = {.next = node + 1};
    }
    return node;
  }

  uint32_t SetList(uint32_t node, int field) {
    int32_t& probe = KnownProbe(field, 0);
    if (probe == 0) {
      probe = kFirstListProbe + static_cast<int32_t>(layout_.list_probes.size());
      layout_.list_probes.push_back(field);
    }
    std::vector<uint32_t>& listed = layout_.listed_places;
    const uint64_t operand = uint64_t{places_.size()} << 32 | listed.size();
    listed.insert(listed.end(), places_.begin(), places_.end());
    return SetTest(node, probe, operand);
  }

  // Returns the first of the node's two children, which are still to be filled.
  uint32_t SetTest(uint32_t node, int32_t probe, uint64_t operand) {
    const uint32_t children = NewNodes(2);
    layout_.nodes[node] = {operand, probe, children};
    return children;
  }

  bool PlaceChild(int parent, int child, uint32_t node) {
    if (child >= 0) {
      return child > parent && child < node_of_split_.size() &&
             std::exchange(node_of_split_[child], node) == kNoNode;
    }
    const size_t leaf = ~child;
    if (leaf * layout_.leaf_width >= tree_->leaf_values_size()) return false;
    const uint64_t operand = layout_.leaf_width == 1
                                 ? std::bit_cast<uint64_t>(tree_->leaf_values(leaf))
                                 : first_value_ + leaf * layout_.leaf_width;
    layout_.nodes[node] = {operand, 0, node};
    return true;
  }

  uint32_t NewNodes(int count) {
    const auto first = static_cast<uint32_t>(layout_.nodes.size());
    for (int i = 0; i < count; ++i) layout_.nodes.emplace_back();
    return first;
  }

  static uint32_t PageOf(uint32_t place) { return place / CodeProbe::kPlaces; }
  static uint64_t BitOf(uint32_t place) { return uint64_t{1} << place % CodeProbe::kPlaces; }

  int32_t& KnownProbe(int field, size_t variant) {
    if (probes_[field].size() <= variant) probes_[field].resize(variant + 1);
    return probes_[field][variant];
  }

  int32_t NumberProbeOf(int field, bool missing_passes) {
    int32_t& probe = KnownProbe(field, missing_passes);
    if (probe != 0) return probe;
    layout_.number_probes.push_back({field, missing_passes});
    return probe = -static_cast<int32_t>(layout_.number_probes.size());
  }

  int32_t CodeProbeOf(int field, uint32_t place) {
    int32_t& probe = KnownProbe(field, PageOf(place));
    if (probe != 0) return probe;
    layout_.code_probes.push_back({field, PageOf(place) * CodeProbe::kPlaces});
    return probe = static_cast<int32_t>(layout_.code_probes.size());
  }

  const Schema& schema_;
  Layout& layout_;
  std::vector<Feature> features_;
  // By field, the probes made so far, or 0.
  std::vector<std::vector<int32_t>> probes_;

  // The tree being added.
  const fitted::Tree* tree_ = nullptr;
  std::vector<uint32_t> node_of_split_;
  std::vector<uint32_t> places_;
  int sets_read_ = 0;
  int members_read_ = 0;
  size_t first_value_ = 0;
};

}  // namespace

absl::StatusOr<Layout> LayOut(const fitted::TreeEnsemble& ensemble, const Schema& features) {
  if (ensemble.base_scores().empty()) return InputError("it has no scores");
  RETURN_IF_ERROR(CheckFeatureLimit(ensemble.base_scores_size()));
  RETURN_IF_ERROR(CheckFinite(ensemble.base_scores()));
  Layout layout;
  layout.base_scores.assign(ensemble.base_scores().begin(), ensemble.base_scores().end());
  if (ensemble.leaves_hold_all_scores()) layout.leaf_width = layout.base_scores.size();
  if (ensemble.is_averaged()) layout.divisor = std::max(ensemble.trees_size(), 1);
  layout.sums_in_float32 = ensemble.sums_in_float32();
  if (layout.sums_in_float32 && layout.leaf_width > 1) {
    return InputError("it sums leaves of several scores in float32");
  }

  size_t nodes = 0;
  for (const fitted::Tree& tree : ensemble.trees()) nodes += size_t{2} * tree.features_size() + 1;
  layout.nodes.reserve(nodes);
  AdviseFilling(layout.nodes.data(), nodes * sizeof(Node));
  Builder builder(features, layout);
  for (int tree = 0; tree < ensemble.trees_size(); ++tree) {
    if (const absl::Status added = builder.Add(ensemble.trees(tree)); !added.ok()) {
      return Within(absl::StrCat("tree ", tree), added);
    }
  }
  std::ranges::stable_sort(layout.trees, {}, &Layout::Tree::score);
  return layout;
}

}  // namespace tabserve::trees
