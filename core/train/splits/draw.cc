#include "tabserve/train/splits/draw.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "tabserve/base/random.h"

namespace tabserve {
namespace {

enum Side : uint8_t { kNeither = 0, kTrain = 1, kTest = 2, kBoth = kTrain | kTest };

Split FromSides(std::span<const uint8_t> sides) {
  return {.train = RowsWhere(sides, [](uint8_t side) { return side == kTrain; }),
          .test = RowsWhere(sides, [](uint8_t side) { return side == kTest; })};
}

// Shares `total` out in proportion to `sizes`, by largest remainder.
std::vector<size_t> Apportion(size_t total, std::span<const size_t> sizes) {
  const size_t sum = std::max<size_t>(std::accumulate(sizes.begin(), sizes.end(), size_t{0}), 1);
  total = std::min(total, sum);
  std::vector<size_t> shares, order;
  size_t given = 0;
  for (const size_t size : sizes) {
    order.push_back(shares.size());
    given += shares.emplace_back(total * size / sum);
  }
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return total * sizes[i] % sum; });
  for (size_t i = 0; given + i < total && sizes[order[i]] > 0; ++i) ++shares[order[i]];
  return shares;
}

Split DrawRows(const Strata& strata, SideSizes sizes, Random& random) {
  std::vector<size_t> left;
  for (const auto& rows : strata.rows) left.push_back(rows.size());
  std::vector<size_t> train = Apportion(sizes.train, left);
  for (size_t i = 0; i < left.size(); ++i) left[i] -= train[i] = std::max<size_t>(train[i], 1);
  const std::vector<size_t> test = Apportion(sizes.test, left);

  std::vector<uint8_t> sides(strata.of_row.size());
  for (size_t i = 0; i < left.size(); ++i) {
    std::vector<RowIndex> rows = strata.rows[i];
    random.Shuffle(std::span(rows));
    for (size_t j = 0; j < train[i] + test[i]; ++j) sides[rows[j]] = j < test[i] ? kTest : kTrain;
  }
  return FromSides(sides);
}

// Tests the one group nearest in size to `test_rows` that holds no stratum's every row, if any
// does.
Split SpareOneGroup(const Strata& groups, const Strata& strata, size_t test_rows) {
  int32_t best = -1;
  const auto miss = [&](int32_t group) {
    return std::abs(std::ssize(groups.rows[group]) - static_cast<ptrdiff_t>(test_rows));
  };
  for (int32_t group = 0; group < groups.size(); ++group) {
    std::map<int32_t, size_t> counts;
    const auto exhausts = [&](RowIndex row) {
      return ++counts[strata.of_row[row]] == strata.rows[strata.of_row[row]].size();
    };
    if (std::ranges::none_of(groups.rows[group], exhausts) &&
        (best < 0 || miss(group) < miss(best)))
      best = group;
  }
  return SplitAtFold(groups.of_row, best);
}

// A group counts under its rarest stratum, so that a rare class reaches both sides if it can.
Split DrawGroups(const Strata& groups, const Strata& strata, SideSizes sizes, Random& random) {
  std::vector<int32_t> rarest;
  for (const auto& rows : groups.rows) {
    const auto commonness = [&](RowIndex row) { return strata.rows[strata.of_row[row]].size(); };
    rarest.push_back(strata.of_row[std::ranges::min(rows, {}, commonness)]);
  }
  const size_t rows = groups.of_row.size();
  const size_t test = std::max<size_t>((sizes.test * groups.size() + rows / 2) / rows, 1);
  const size_t unused = (rows - sizes.train - sizes.test) * groups.size() / rows;
  const size_t train = groups.size() - std::min(groups.size(), test + unused);
  const Split by_group = DrawRows(Strata::ByLabel(rarest), {train, test}, random);
  if (by_group.test.empty()) return SpareOneGroup(groups, strata, sizes.test);
  std::vector<uint8_t> sides(rows);
  for (const auto& [chosen, side] : {std::pair(&by_group.train, kTrain), {&by_group.test, kTest}}) {
    for (const RowIndex group : *chosen) {
      for (const RowIndex row : groups.rows[group]) sides[row] = side;
    }
  }
  return FromSides(sides);
}

// Gives each group that has rows on both sides to one of them, `test_share` of such groups to the
// test side, and leaves out its rows on the other.
void SeparateGroups(std::span<const int32_t> groups, double test_share, uint64_t seed,
                    std::vector<uint8_t>& sides) {
  std::vector<uint8_t> side_of_group(std::ranges::max(groups) + 1);
  for (size_t row = 0; row < sides.size(); ++row) side_of_group[groups[row]] |= sides[row];
  std::vector<size_t> straddling;
  for (size_t group = 0; group < side_of_group.size(); ++group) {
    if (side_of_group[group] == kBoth) straddling.push_back(group);
  }
  Random(seed).Shuffle(std::span(straddling));
  const size_t tested = std::min(ShareOf(test_share, straddling.size()), straddling.size() / 2);
  for (size_t i = 0; i < straddling.size(); ++i)
    side_of_group[straddling[i]] = i < tested ? kTest : kTrain;
  for (size_t row = 0; row < sides.size(); ++row) sides[row] &= side_of_group[groups[row]];
}

}  // namespace

Split DrawSplit(const RowFacts& facts, const Strata& strata, SideSizes sizes, uint64_t seed) {
  if (!facts.order.empty())
    return Timeline(facts).Cut(facts.rows() - sizes.test, facts.rows(),
                               facts.rows() - sizes.test - sizes.train, seed);
  Random random(seed);
  if (facts.groups.empty()) return DrawRows(strata, sizes, random);
  return DrawGroups(Strata::ByLabel(facts.groups), strata, sizes, random);
}

Timeline::Timeline(const RowFacts& facts)
    : rows_(facts.rows()),
      times_(facts.order),
      groups_(facts.groups),
      is_in_order_(std::ranges::is_sorted(times_)) {
  std::iota(rows_.begin(), rows_.end(), 0);
  if (is_in_order_) return;
  std::ranges::stable_sort(rows_, {}, [&](RowIndex row) { return facts.order[row]; });
  std::ranges::transform(rows_, times_.begin(), [&](RowIndex row) { return facts.order[row]; });
}

size_t Timeline::ChangeBefore(size_t position) const {
  if (position >= times_.size()) return times_.size();
  return std::ranges::lower_bound(times_, times_[position]) - times_.begin();
}

size_t Timeline::NearestChange(size_t position) const {
  const size_t before = ChangeBefore(position);
  if (before == position || position >= times_.size()) return before;
  const size_t after = std::ranges::upper_bound(times_, times_[position]) - times_.begin();
  // A cut at either end would leave one side empty.
  if (after == times_.size()) return before;
  return before == 0 || after - position < position - before ? after : before;
}

Split Timeline::Cut(size_t begin, size_t end, size_t gap, uint64_t seed) const {
  begin = NearestChange(begin);
  end = NearestChange(end);
  const size_t train_end = ChangeBefore(begin - std::min(gap, begin));
  if (is_in_order_ && groups_.empty()) {
    return {.train = {rows_.data(), rows_.data() + train_end},
            .test = {rows_.data() + begin, rows_.data() + std::max(begin, end)}};
  }
  std::vector<uint8_t> sides(rows_.size());
  for (size_t i = 0; i < train_end; ++i) sides[rows_[i]] = kTrain;
  for (size_t i = begin; i < end; ++i) sides[rows_[i]] = kTest;
  if (!groups_.empty() && begin < end) {
    SeparateGroups(groups_, static_cast<double>(end - begin) / static_cast<double>(end), seed,
                   sides);
  }
  return FromSides(sides);
}

}  // namespace tabserve
