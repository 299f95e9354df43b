#include "tabserve/train/trees/grown_tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <utility>

#include "tabserve/v1/fitted/trees.pb.h"

namespace tabserve::trees {

int GrownTree::AddSplit(Link link, const Bins& bins, const BinSplit& split,
                        const Outcome& outcome) {
  const auto position = static_cast<int>(splits_.size());
  Attach(link, position);
  Split added{.gain = outcome.gain,
              .feature = bins.FeatureOf(split.bin),
              .rows = static_cast<RowIndex>(outcome.rows)};
  if (bins.kind == FieldKind::kNumber) {
    added.threshold = split.threshold;
    added.missing_goes_left = split.missing_goes_left;
  } else if (bins.kind == FieldKind::kIndicators) {
    added.threshold = 0.5;
  } else {
    added.is_category = true;
    for (const uint16_t bin : split.left_bins) {
      if (IsMissing(bins.codes[bin])) {
        added.missing_goes_left = true;
      } else {
        members_.push_back(bins.codes[bin]);
      }
    }
  }
  added.members_end = members_.size();
  splits_.push_back(added);
  for (const double value : outcome.values) split_values_.push_back(value);
  return position;
}

void GrownTree::AddLeaf(Link link, std::span<const double> values) {
  if (values.size() > 1 && std::ranges::count(values, 0.0) == values.size() - 1) {
    const size_t only = std::ranges::find(values, 1.0) - values.begin();
    pure_leaves_.resize(values.size(), -1);
    if (only < values.size()) {
      if (pure_leaves_[only] >= 0) return Attach(link, ~pure_leaves_[only]);
      pure_leaves_[only] = leaf_count_;
    }
  }
  Attach(link, ~leaf_count_++);
  for (const double value : values) leaf_values_.push_back(value);
}

void GrownTree::Attach(Link link, int child) {
  if (link.parent >= 0) splits_[link.parent].children[link.is_right] = child;
}

std::vector<int> GrownTree::KeptPositions(const Cut& cut) const {
  // Until its own turn comes, a split's entry is its depth if its parent was kept.
  std::vector<int> entries(splits_.size(), -1);
  if (has_splits()) entries[0] = 0;
  int kept = 0;
  for (size_t i = 0; i < splits_.size(); ++i) {
    const int depth = entries[i];
    const bool is_kept = depth >= 0 && depth < cut.max_depth && splits_[i].rows >= cut.fewest_rows;
    entries[i] = is_kept ? kept++ : -1;
    if (!is_kept) continue;
    for (const int child : splits_[i].children) {
      if (child >= 0) entries[child] = depth + 1;
    }
  }
  if (kept >= cut.max_leaves) LimitLeaves(cut.max_leaves, entries);
  return entries;
}

void GrownTree::LimitLeaves(int max_leaves, std::vector<int>& positions) const {
  std::vector<bool> is_chosen(splits_.size());
  std::priority_queue<std::pair<double, int>> frontier;
  frontier.emplace(splits_[0].gain, 0);
  for (int leaves = 1; leaves < max_leaves; ++leaves) {
    const int best = frontier.top().second;
    frontier.pop();
    is_chosen[best] = true;
    for (const int child : splits_[best].children) {
      if (child >= 0 && positions[child] >= 0) frontier.emplace(splits_[child].gain, child);
    }
  }
  int kept = 0;
  for (size_t i = 0; i < splits_.size(); ++i) positions[i] = is_chosen[i] ? kept++ : -1;
}

std::vector<double> GrownTree::Export(const Cut& cut, fitted::Tree& tree) const {
  const std::vector<int> positions = KeptPositions(cut);
  const auto kept = static_cast<int>(positions.size() - std::ranges::count(positions, -1));
  const size_t width = leaf_values_.size() / leaf_count_;
  tree.mutable_features()->Reserve(kept);
  tree.mutable_thresholds()->Reserve(kept);
  tree.mutable_missing_goes_left()->Reserve(kept);
  tree.mutable_left_children()->Reserve(kept);
  tree.mutable_right_children()->Reserve(kept);
  tree.mutable_leaf_values()->Reserve(static_cast<int>(std::min(kept + 1, leaf_count_) * width));

  int leaves = 0;
  // A leaf's reference is negative, once it has one.
  std::vector<int> exported(leaf_count_);
  const auto export_child = [&](int child) {
    if (child >= 0 && positions[child] >= 0) return positions[child];
    if (child < 0 && exported[~child] < 0) return exported[~child];
    if (child < 0) exported[~child] = ~leaves;
    const double* values =
        child < 0 ? &leaf_values_[~child * width] : &split_values_[child * width];
    for (size_t i = 0; i < width; ++i) tree.add_leaf_values(values[i]);
    return ~leaves++;
  };
  if (kept == 0) export_child(has_splits() ? 0 : ~0);

  std::vector<double> gains(kept);
  for (size_t i = 0; i < splits_.size(); ++i) {
    if (positions[i] < 0) continue;
    const Split& split = splits_[i];
    gains[positions[i]] = split.gain;
    tree.add_features(split.feature);
    tree.add_thresholds(split.threshold);
    tree.add_missing_goes_left(split.missing_goes_left);
    tree.add_left_children(export_child(split.children[0]));
    tree.add_right_children(export_child(split.children[1]));
    if (!split.is_category) continue;
    const uint32_t begin = i == 0 ? 0 : splits_[i - 1].members_end;
    tree.add_set_sizes(static_cast<int>(split.members_end - begin));
    tree.mutable_set_members()->Add(members_.begin() + begin, members_.begin() + split.members_end);
  }
  return gains;
}

void Normalize(std::span<double> importances) {
  const double total = std::accumulate(importances.begin(), importances.end(), 0.0);
  const bool has_scale = total > 0 && std::isfinite(total);
  for (double& importance : importances) importance = has_scale ? importance / total : 0;
}

}  // namespace tabserve::trees
