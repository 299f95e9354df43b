#include "tabserve/train/trees/forest/splitter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tabserve::trees {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

int MostBins(std::span<const ForestColumn> columns) {
  int most = 1;
  for (const ForestColumn& column : columns) most = std::max(most, column.bins.count);
  return most;
}

// What dividing `sum` between two sides adds to sum * log(sum / weight).
double LogGain(double side_sum, double sum, double side_weight, double weight) {
  const auto term = [&](double part, double part_weight) {
    return part > 0 ? part * std::log(part / part_weight * (weight / sum)) : 0;
  };
  return sum > 0 ? term(side_sum, side_weight) + term(sum - side_sum, weight - side_weight) : 0;
}

template <Impurity kImpurity>
inline double Gain(const double* side, const double* all, size_t size) {
  const double side_weight = side[kWeight];
  const double weight = all[kWeight];
  double gain = 0;
  if constexpr (kImpurity == Impurity::kVariance) {
    // Unlike a difference of sums of squares, this keeps its digits when the mean is large.
    for (size_t i = kFirstSum; i < size; ++i) {
      const double excess = side[i] * weight - all[i] * side_weight;
      gain += excess * excess;
    }
    return gain / (side_weight * (weight - side_weight) * weight);
  }
  for (size_t i = kFirstSum; i < size; ++i) gain += LogGain(side[i], all[i], side_weight, weight);
  const double side_sum = side[kFirstSum];
  const double sum = all[kFirstSum];
  if constexpr (kImpurity == Impurity::kPoisson) {
    // A side whose counts are all 0 would predict an impossible mean.
    return side_sum > 0 && sum - side_sum > 1e-12 * sum ? gain : -kInfinity;
  }
  if (size == kOneSumSize)
    gain += LogGain(side_weight - side_sum, weight - sum, side_weight, weight);
  return gain;
}

}  // namespace

Splitter::Splitter(std::span<const ForestColumn> columns, const SplitRules& rules)
    : columns_(columns),
      rules_(rules),
      tally_(MostBins(columns), rules.totals_size),
      totals_(rules.totals_size),
      no_totals_(rules.totals_size),
      side_(rules.totals_size) {}

void Splitter::Begin(std::span<const Sample> samples) {
  samples_ = samples;
  best_.column = -1;
  best_gain_ = -kInfinity;
  double weight = 0;
  if (totals_.size() == kOneSumSize) {
    double sum = 0;
    for (const Sample& sample : samples) {
      weight += sample.weight;
      sum += sample.amount;
    }
    totals_[kFirstSum] = sum;
  } else {
    std::ranges::fill(totals_, 0.0);
    for (const Sample& sample : samples) {
      weight += sample.weight;
      totals_[kFirstSum + sample.sum] += sample.amount;
    }
  }
  totals_[kRows] = static_cast<double>(samples.size());
  totals_[kWeight] = weight;
}

template <size_t kSize, Impurity kImpurity>
std::optional<Splitter::Prefix> Splitter::ImproveWith(const double* start,
                                                      std::span<const uint16_t> order) {
  const size_t size = kSize != 0 ? kSize : totals_.size();
  double in_registers[kOneSumSize];
  double* __restrict side = kSize != 0 ? in_registers : side_.data();
  const double* __restrict all = totals_.data();
  const double* __restrict first_bin = tally_.totals(0);
#pragma GCC unroll 3
  for (size_t i = 0; i < size; ++i) side[i] = start[i];
  const auto fewest = static_cast<double>(rules_.fewest_leaf_rows);
  const double most = all[kRows] - fewest;

  double best_gain = best_gain_;
  Prefix best{0, 0};
  for (size_t taken = 1; taken <= order.size(); ++taken) {
    const double* __restrict bin = first_bin + order[taken - 1] * size;
#pragma GCC unroll 3
    for (size_t i = 0; i < size; ++i) side[i] += bin[i];
    if (side[kRows] < fewest) continue;
    if (side[kRows] > most || side[kWeight] >= all[kWeight]) break;
    const double gain = Gain<kImpurity>(side, all, size);
    if (gain > best_gain) {
      best_gain = gain;
      best = {taken, side[kRows]};
    }
  }
  if (best.bins == 0) return std::nullopt;
  best_gain_ = best_gain;
  return best;
}

std::optional<Splitter::Prefix> Splitter::Improve(const double* start,
                                                  std::span<const uint16_t> order) {
  if (rules_.impurity == Impurity::kEntropy)
    return ImproveWith<0, Impurity::kEntropy>(start, order);
  if (rules_.impurity == Impurity::kPoisson)
    return ImproveWith<0, Impurity::kPoisson>(start, order);
  return totals_.size() == kOneSumSize ? ImproveWith<kOneSumSize, Impurity::kVariance>(start, order)
                                       : ImproveWith<0, Impurity::kVariance>(start, order);
}

void Splitter::Prefetch(int column) const {
  constexpr size_t kMostSamples = 16;
  const uint16_t* cells = columns_[column].cells->data();
  if (samples_.size() > kMostSamples) return;
  for (const Sample& sample : samples_) __builtin_prefetch(cells + sample.row);
}

void Splitter::Search(int column, std::span<const uint16_t> indicators) {
  tally_.Count(columns_[column], samples_);
  if (tally_.occupied().size() < 2) return;
  const FieldKind kind = columns_[column].bins.kind;
  if (kind == FieldKind::kNumber) {
    SearchNumber(column);
  } else if (kind == FieldKind::kCategory) {
    SearchCategory(column);
  } else {
    for (const uint16_t& bin : indicators.empty() ? tally_.occupied() : indicators) {
      if (bin == 0 || !Improve(no_totals_.data(), {&bin, 1})) continue;
      best_.column = column;
      best_.bin = bin;
    }
  }
}

void Splitter::SearchNumber(int column) {
  const Bins& bins = columns_[column].bins;
  const bool has_gaps = tally_.occupied().back() == bins.number_bins();
  const auto order = tally_.occupied().first(tally_.occupied().size() - has_gaps);
  const auto take = [&](Prefix left, bool missing_goes_left) {
    const bool takes_all = left.bins == order.size();
    best_.column = column;
    best_.bin = order[left.bins - 1];
    best_.threshold = takes_all ? kInfinity : bins.Between(best_.bin, order[left.bins]);
    best_.missing_goes_left = missing_goes_left;
  };
  if (const auto left = Improve(no_totals_.data(), order)) {
    take(*left, !has_gaps && 2 * left->rows > totals_[kRows]);
  }
  if (!has_gaps) return;
  if (const auto left = Improve(tally_.totals(bins.number_bins()), order)) take(*left, true);
}

// With one sum, the best set is a prefix of the values ordered by their mean. With more classes no
// order is sure to hold it, and those by the shares of the node's main classes are tried.
void Splitter::SearchCategory(int column) {
  constexpr size_t kMostOrders = 4;
  sums_.clear();
  for (size_t sum = kFirstSum; sum < totals_.size(); ++sum) {
    if (totals_[sum] > 0 || totals_.size() == kOneSumSize) sums_.push_back(sum);
  }
  const size_t orders = sums_.size() == 2 ? 1 : std::min(sums_.size(), kMostOrders);
  std::ranges::partial_sort(sums_, sums_.begin() + orders, {},
                            [&](size_t sum) { return std::pair(-totals_[sum], sum); });
  for (size_t i = 0; i < orders; ++i) SearchCategoryBy(column, sums_[i]);
}

void Splitter::SearchCategoryBy(int column, size_t sum) {
  ranked_.clear();
  for (const uint16_t bin : tally_.occupied()) {
    const double* totals = tally_.totals(bin);
    ranked_.emplace_back(totals[sum] / totals[kWeight], bin);
  }
  std::ranges::sort(ranked_);
  order_.clear();
  for (const auto& [mean, bin] : ranked_) order_.push_back(bin);
  const auto prefix = Improve(no_totals_.data(), order_);
  if (!prefix) return;
  // Values that the node has not seen go right. That side has bin 0, or else is the larger.
  const auto middle = order_.begin() + static_cast<ptrdiff_t>(prefix->bins);
  best_.column = column;
  const bool prefix_goes_right = tally_.occupied().front() == 0
                                     ? std::find(order_.begin(), middle, 0) != middle
                                     : 2 * prefix->rows > totals_[kRows];
  if (prefix_goes_right) {
    best_.left_bins.assign(middle, order_.end());
  } else {
    best_.left_bins.assign(order_.begin(), middle);
  }
}

}  // namespace tabserve::trees
