#include "tabserve/train/trees/boosting/finder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "tabserve/base/random.h"

namespace tabserve::trees {
namespace {

constexpr int kMostBins = 256;

// Puts the threshold in the middle of the empty bins after `bin`. It lies on the edge of a bin, so
// that rows that the tree was not grown on take the same side now as when they are predicted.
void SetThreshold(const Bins& bins, const Sums* sums, int bin, BinSplit& split) {
  int next = bin + 1;
  while (next < bins.number_bins() && sums[next] == 0) ++next;
  if (next == bins.number_bins()) {
    split.bin = next - 1;
    split.threshold = std::numeric_limits<double>::infinity();
  } else {
    split.bin = (bin + next - 1) / 2;
    split.threshold = bins.Between(split.bin, split.bin + 1);
  }
}

// What a leaf for every bin would earn, which no split can beat.
double MostMerit(std::span<const Sums> bins) {
  double merit = 0;
  for (const Sums sums : bins) merit += Penalties{.l2 = 1e-9}.Merit(sums);
  return merit;
}

// Writes the low bytes of distinct keys, in the keys' order. For a few dozen keys, comparing all
// pairs in vectors is quicker than the mispredicted branches of a sort.
void SortByCounting(int32_t* keys, int count, uint8_t* sorted) {
  const int padded = (count + 3) / 4 * 4;
  std::fill(keys + count, keys + padded, INT32_MAX);
  for (int i = 0; i < count; ++i) {
    int rank = 0;
    for (int other = 0; other < padded; ++other) rank += keys[other] < keys[i];
    sorted[rank] = static_cast<uint8_t>(keys[i]);
  }
}

}  // namespace

Penalties PenaltiesOf(const spec::GradientBoosting& settings, Units units) {
  // Capped so that the product of two hessians stays finite.
  return {settings.reg_alpha() / units.gradient,
          std::min(settings.reg_lambda() / units.hessian, 1e100)};
}

SplitFinder::SplitFinder(const spec::GradientBoosting& settings, Units units, const Leaf& leaf,
                         std::span<const uint8_t> is_feature_used)
    : settings_(settings),
      units_(units),
      leaf_(leaf),
      is_feature_used_(is_feature_used),
      penalties_(PenaltiesOf(settings, units)),
      hessian_per_row_(HessianOf(leaf.total) / std::max<double>(leaf.rows, 1)) {
  const double least = std::max(HessianOfRows(settings.min_child_samples()),
                                settings.min_child_weight() / units.hessian);
  least_hessian_ = static_cast<int64_t>(std::clamp(std::ceil(least), 1.0, 0x1p31));
  // The factor keeps rounding errors from passing for a gain.
  least_merit_ = penalties_.Merit(leaf.total) * (1 + 1e-12) +
                 settings.min_split_gain() / units.gradient * units.hessian / units.gradient;
}

double SplitFinder::GainOf(const Proposal& proposal) const {
  return (proposal.merit - penalties_.Merit(leaf_.total)) * units_.gradient / units_.hessian *
         units_.gradient;
}

void SplitFinder::Search(int index, const Bins& bins, const Sums* histogram, Proposal& best) const {
  const Column column{index, bins, histogram};
  best.merit = std::max(best.merit, least_merit_);
  if (bins.kind == FieldKind::kNumber) {
    SearchNumber(column, false, best);
    if (bins.count > bins.number_bins() && histogram[bins.number_bins()] != 0) {
      SearchNumber(column, true, best);
    }
  } else if (bins.kind == FieldKind::kIndicators ||
             bins.count - 1 <= settings_.max_cat_to_onehot()) {
    SearchSingles(column, best);
  } else {
    SearchSets(column, best);
  }
}

void SplitFinder::SearchNumber(const Column& column, bool missing_goes_left, Proposal& best) const {
  const int bins = column.bins.number_bins();
  const Sums missing = column.bins.count > bins ? column.sums[bins] : 0;
  const int64_t least = least_hessian_;
  const int64_t most = HessianOf(leaf_.total) - least;

  Sums lefts[kMostBins];
  Sums left = missing_goes_left ? missing : 0;
  const Sums* sums = column.sums;
#pragma GCC unroll 4
  for (int bin = 0; bin < bins; ++bin) lefts[bin] = left += sums[bin];
  // Hessians are never negative, so the allowed thresholds are one stretch.
  int first = 0;
  int end = bins;
  for (const int stride : {8, 1}) {
    while (first + stride <= end && HessianOf(lefts[first + stride - 1]) < least) first += stride;
    while (first + stride <= end && HessianOf(lefts[end - stride]) > most) end -= stride;
  }
  if (first == end) return;
  if (settings_.extra_trees()) {
    first += static_cast<int>(Random(DeriveSeed(leaf_.seed, column.index)).Below(end - first));
    end = first + 1;
  }

  double merits[kMostBins];
  const double merit =
      RateSides({lefts + first, lefts + end}, leaf_.total, penalties_, merits + first);
  if (!(merit > best.merit)) return;
  const auto bin = static_cast<int>(std::find(merits + first, merits + end, merit) - merits);
  best.merit = merit;
  best.left = lefts[bin];
  best.penalties = penalties_;
  best.split.column = column.index;
  // A gap that the leaf has not seen follows most of its rows.
  best.split.missing_goes_left =
      missing != 0 ? missing_goes_left : HessianOf(best.left) > HessianOf(leaf_.total) / 2;
  SetThreshold(column.bins, column.sums, bin, best.split);
}

bool SplitFinder::Improve(int column, Sums left, Penalties penalties, Proposal& best) const {
  const Sums right = leaf_.total - left;
  if (std::min(HessianOf(left), HessianOf(right)) < least_hessian_) return false;
  const double merit = penalties.Merit(left) + penalties.Merit(right);
  if (!(merit > best.merit)) return false;
  best.merit = merit;
  best.left = left;
  best.penalties = penalties;
  best.split.column = column;
  return true;
}

void SplitFinder::SearchSingles(const Column& column, Proposal& best) const {
  const bool is_category = column.bins.kind == FieldKind::kCategory;
  for (int bin = 1; bin < column.bins.count; ++bin) {
    const Sums left = is_category ? column.sums[bin] : leaf_.total - column.sums[bin];
    if (is_feature_used_[column.bins.FeatureOf(bin)] != 0 &&
        Improve(column.index, left, penalties_, best)) {
      best.split.bin = bin;
      if (is_category) best.split.left_bins.assign(1, bin);
    }
  }
}

// Orders the values by their smoothed mean gradient, and tries sets from each end (Fisher, 1958).
// The limits on how small and how many those may be are LightGBM's.
void SplitFinder::SearchSets(const Column& column, Proposal& best) const {
  const double least_in_group = HessianOfRows(settings_.min_data_per_group());
  if (HessianOf(leaf_.total) < 2 * least_in_group) return;
  if (MostMerit({column.sums, column.sums + column.bins.count}) <= best.merit) return;
  const double least_in_value = std::max(HessianOfRows(settings_.cat_smooth()), 1.0);
  const double smoothing = settings_.cat_smooth() / units_.hessian;
  // The top of each mean's key, above its bin.
  int32_t keys[kMostBins];
  int count = 0;
  for (int bin = 1; bin < column.bins.count; ++bin) {
    const Sums sums = column.sums[bin];
    const auto bits = std::bit_cast<int32_t>(
        static_cast<float>(GradientOf(sums) / (HessianOf(sums) + smoothing)));
    keys[count] = ((bits < 0 ? bits ^ INT32_MAX : bits) & ~0xFF) | bin;
    count += HessianOf(sums) >= least_in_value;
  }
  uint8_t ranked[kMostBins];
  SortByCounting(keys, count, ranked);

  const Penalties penalties{penalties_.l1, penalties_.l2 + settings_.cat_l2() / units_.hessian};
  const int most_values = std::min(settings_.max_cat_threshold(), (count + 1) / 2);
  for (const bool from_top : {false, true}) {
    const auto bin_at = [&](int i) { return ranked[from_top ? count - 1 - i : i]; };
    Sums left = 0;
    Sums last_tried = 0;
    int best_size = 0;
    for (int size = 1; size <= most_values; ++size) {
      left += column.sums[bin_at(size - 1)];
      if (HessianOf(leaf_.total - left) < least_in_group) break;
      if (HessianOf(left - last_tried) < least_in_group) continue;
      last_tried = left;
      if (Improve(column.index, left, penalties, best)) best_size = size;
    }
    if (best_size > 0) best.split.left_bins.clear();
    for (int i = 0; i < best_size; ++i) best.split.left_bins.push_back(bin_at(i));
  }
}

}  // namespace tabserve::trees
