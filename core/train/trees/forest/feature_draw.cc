#include "tabserve/train/trees/forest/feature_draw.h"

#include <numeric>
#include <utility>

namespace tabserve::trees {

FeatureDraw::FeatureDraw(std::span<const ForestColumn> columns, size_t max_features)
    : columns_(columns), max_features_(max_features), drawn_bins_(columns.size()) {
  for (int column = 0; column < columns.size(); ++column) {
    const Bins& bins = columns[column].bins;
    for (int i = 0; i < bins.feature_count(); ++i) {
      features_.push_back(
          {column, static_cast<uint16_t>(i + (bins.kind == FieldKind::kIndicators))});
    }
  }
  deck_.resize(features_.size());
  std::iota(deck_.begin(), deck_.end(), 0);
  is_constant_.resize(features_.size() + columns.size());
}

size_t FeatureDraw::Search(Splitter& splitter, uint64_t seed, size_t known) {
  for (; constants_.size() > known; constants_.pop_back()) is_constant_[constants_.back()] = 0;
  Random random(seed);
  if (max_features_ >= features_.size()) {
    SearchAll(splitter, random);
    return constants_.size();
  }
  while (swaps_.size() < max_features_) DrawOne(random);
  while (!SearchDrawn(splitter) && swaps_.size() < deck_.size()) DrawOne(random);
  for (; !swaps_.empty(); swaps_.pop_back()) {
    std::swap(deck_[swaps_.size() - 1], deck_[swaps_.back()]);
  }
  return constants_.size();
}

// Starts at a random column, so that ties do not always go to the same one.
void FeatureDraw::SearchAll(Splitter& splitter, Random& random) {
  auto column = static_cast<int>(random.Below(columns_.size()));
  for (size_t i = 0; i < columns_.size(); ++i, ++column) {
    if (column == columns_.size()) column = 0;
    if (is_constant_[FlagOfColumn(column)] != 0) continue;
    splitter.Search(column, {});
    if (splitter.tally().occupied().size() < 2) MarkConstant(FlagOfColumn(column));
  }
}

void FeatureDraw::DrawOne(Random& random) {
  const size_t drawn = swaps_.size();
  swaps_.push_back(drawn + random.Below(deck_.size() - drawn));
  std::swap(deck_[drawn], deck_[swaps_.back()]);
  const auto [column, bin] = features_[deck_[drawn]];
  if ((is_constant_[deck_[drawn]] | is_constant_[FlagOfColumn(column)]) != 0) return;
  if (drawn_bins_[column].empty()) drawn_columns_.push_back(column);
  drawn_bins_[column].push_back(bin);
}

bool FeatureDraw::SearchDrawn(Splitter& splitter) {
  for (const int column : drawn_columns_) splitter.Prefetch(column);
  bool varies = false;
  for (const int column : drawn_columns_) {
    splitter.Search(column, drawn_bins_[column]);
    const Tally& tally = splitter.tally();
    const Bins& bins = columns_[column].bins;
    if (tally.occupied().size() < 2) {
      MarkConstant(FlagOfColumn(column));
    } else if (bins.kind != FieldKind::kIndicators) {
      varies = true;
    } else {
      for (const uint16_t bin : drawn_bins_[column]) {
        if (tally.totals(bin)[kRows] > 0) {
          varies = true;
        } else {
          MarkConstant(bins.FeatureOf(bin));
        }
      }
    }
    drawn_bins_[column].clear();
  }
  drawn_columns_.clear();
  return varies;
}

void FeatureDraw::MarkConstant(size_t flag) {
  is_constant_[flag] = 1;
  constants_.push_back(flag);
}

}  // namespace tabserve::trees
