#include "tabserve/train/trees/bins.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "hwy/contrib/sort/vqsort.h"

#include "tabserve/base/memory.h"
#include "tabserve/runtime/trees/layout.h"
#include "tabserve/runtime/trees/ranks.h"
#include "tabserve/train/parallel.h"

namespace tabserve::trees {
namespace {

// Besides the bin for gaps, or bin 0.
template <typename Cell>
constexpr int kMostBins = std::numeric_limits<Cell>::max();

Buffer<uint64_t> SortedKeys(std::span<const double> numbers) {
  Buffer<uint64_t> keys(numbers.size());
  size_t count = 0;
  for (const double number : numbers) {
    keys[count] = KeyOf(number);
    count += !IsMissing(number);
  }
  keys.resize(count);
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  return keys;
}

// Where each run of equal keys ends.
Buffer<RowIndex> RunEnds(std::span<const uint64_t> keys) {
  Buffer<RowIndex> ends(keys.size());
  size_t count = 0;
  for (size_t i = 1; i <= keys.size(); ++i) {
    ends[count] = i;
    count += i == keys.size() || keys[i] != keys[i - 1];
  }
  ends.resize(count);
  return ends;
}

// Keeps at most `most` of the ends. A run that would fill a bin by itself gets its own, and the
// other runs share the other bins evenly.
Buffer<RowIndex> MergeRuns(const Buffer<RowIndex>& ends, size_t most) {
  const auto size_of = [&](size_t run) { return ends[run] - (run == 0 ? 0 : ends[run - 1]); };
  const auto is_heavy = [&](size_t run) { return size_of(run) * most >= ends.back(); };
  int64_t light_rows = ends.back();
  auto light_bins = static_cast<int64_t>(most);
  for (size_t run = 0; run < ends.size(); ++run) {
    if (!is_heavy(run)) continue;
    light_rows -= size_of(run);
    --light_bins;
  }
  Buffer<RowIndex> kept;
  int64_t rows = 0;
  for (size_t run = 0; run + 1 < ends.size() && kept.size() + 1 < most; ++run) {
    if (!is_heavy(run)) {
      rows += size_of(run);
      if (rows * light_bins < light_rows && !is_heavy(run + 1)) continue;
      light_rows -= std::exchange(rows, 0);
      --light_bins;
    }
    kept.push_back(ends[run]);
  }
  kept.push_back(ends.back());
  return kept;
}

Bins NumberBins(std::span<const double> numbers, int feature, size_t most_bins) {
  const Buffer<uint64_t> keys = SortedKeys(numbers);
  Buffer<RowIndex> ends = RunEnds(keys);
  if (ends.size() > most_bins) ends = MergeRuns(ends, most_bins);
  Bins bins{.feature = feature};
  RowIndex begin = 0;
  for (const RowIndex end : ends) {
    bins.lows.push_back(NumberOf(keys[begin]));
    bins.highs.push_back(NumberOf(keys[end - 1]));
    begin = end;
  }
  bins.count = bins.number_bins() + (keys.size() < numbers.size());
  return bins;
}

template <typename Cell, typename BinOf>
BinnedColumn<Cell> BinCodes(Bins bins, std::span<const Code> codes, BinOf bin_of) {
  Buffer<Cell> cells;
  RoomFor(codes.size(), cells);
  std::ranges::transform(codes, cells.begin(), bin_of);
  return {std::move(bins), std::make_shared<const Buffer<Cell>>(std::move(cells))};
}

template <typename Cell>
BinnedColumn<Cell> BinCategory(const Dataset& data, int field, int feature) {
  const std::vector<uint32_t> counts = CountPlaces(data, field);
  Bins bins{.kind = FieldKind::kCategory, .feature = feature, .codes = {kUnknownCode}};
  // Among very many rare values there is always a set that fits the target by chance, and a split
  // on it would be preferred to every real one.
  constexpr size_t kManyValues = 1024;
  constexpr uint32_t kFewestRowsAmongMany = 10;
  const size_t values = counts.size() - std::ranges::count(counts, 0);
  const uint32_t fewest_rows = values > kManyValues ? kFewestRowsAmongMany : 1;
  for (Code code = kMissingCode; PlaceOf(code) < counts.size(); ++code) {
    if (counts[PlaceOf(code)] >= fewest_rows) bins.codes.push_back(code);
  }
  if (bins.codes.size() > kMostBins<Cell> + 1) {
    std::stable_sort(bins.codes.begin() + 1, bins.codes.end(),
                     [&](Code a, Code b) { return counts[PlaceOf(a)] > counts[PlaceOf(b)]; });
    bins.codes.resize(kMostBins<Cell> + 1);
  }
  bins.count = static_cast<int>(bins.codes.size());
  std::vector<Cell> bin_of(counts.size());
  for (int bin = 0; bin < bins.count; ++bin) bin_of[PlaceOf(bins.codes[bin])] = bin;
  return BinCodes<Cell>(std::move(bins), data.cells<Code>(field),
                        [&](Code code) { return bin_of[PlaceOf(code)]; });
}

// What one column is made from.
struct Source {
  int field;
  int feature;
  Code first_indicator;
};

template <typename Cell>
BinnedColumn<Cell> BinIndicators(const Dataset& data, const Source& source) {
  const Code first = source.first_indicator;
  const int width = std::min<int>(data.schema[source.field].width() - first, kMostBins<Cell>);
  return BinCodes<Cell>(
      {.kind = FieldKind::kIndicators, .feature = source.feature, .count = width + 1},
      data.cells<Code>(source.field),
      [=](Code code) { return code >= first && code < first + width ? code - first + 1 : 0; });
}

}  // namespace

double Bins::Between(int bin, int higher_bin) const {
  const double middle = highs[bin] / 2 + lows[higher_bin] / 2;
  return middle >= highs[bin] && middle < lows[higher_bin] ? middle : highs[bin];
}

std::vector<uint32_t> CountPlaces(const Dataset& data, int field) {
  std::vector<uint32_t> counts(PlaceOf(static_cast<Code>(data.schema[field].values->size())));
  for (const Code code : data.cells<Code>(field)) ++counts[PlaceOf(code)];
  return counts;
}

template <typename Cell>
BinnedColumn<Cell> BinNumbers(std::span<const double> numbers, int feature, int most_bins) {
  Bins bins = NumberBins(numbers, feature, std::min(most_bins, kMostBins<Cell>));
  std::vector<uint64_t> edges;
  for (int bin = 1; bin < bins.number_bins(); ++bin) edges.push_back(KeyOf(bins.highs[bin - 1]));
  const RankTable table(edges);

  constexpr size_t kChunk = 1024;
  int32_t ranks[kChunk];
  Buffer<Cell> cells;
  RoomFor(numbers.size(), cells);
  for (size_t first = 0; first < numbers.size(); first += kChunk) {
    const size_t count = std::min(kChunk, numbers.size() - first);
    table.Rank(numbers.subspan(first, count), bins.number_bins(), ranks);
    std::copy_n(ranks, count, &cells[first]);
  }
  return {std::move(bins), std::make_shared<const Buffer<Cell>>(std::move(cells))};
}

template <typename Cell>
std::vector<BinnedColumn<Cell>> BinDataset(const Dataset& data, int most_number_bins,
                                           std::span<const int> left_out) {
  std::vector<Source> sources;
  for (int field = 0, feature = 0; field < data.schema.size(); ++field) {
    const auto width = static_cast<int>(data.schema[field].width());
    if (!std::ranges::binary_search(left_out, field)) {
      for (Code first = 0; first < width; first += kMostBins<Cell>) {
        sources.push_back({field, feature + first, first});
      }
    }
    feature += width;
  }
  std::vector<BinnedColumn<Cell>> columns(sources.size());
  ParallelFor(sources.size(), [&](size_t i) {
    const auto [field, feature, first_indicator] = sources[i];
    const FieldKind kind = data.schema[field].kind;
    if (kind == FieldKind::kIndicators) {
      columns[i] = BinIndicators<Cell>(data, sources[i]);
    } else if (kind == FieldKind::kCategory) {
      columns[i] = BinCategory<Cell>(data, field, feature);
    } else {
      columns[i] = BinNumbers<Cell>(data.cells<double>(field), feature, most_number_bins);
    }
  });
  return columns;
}

template BinnedColumn<uint8_t> BinNumbers(std::span<const double>, int, int);
template std::vector<BinnedColumn<uint8_t>> BinDataset(const Dataset&, int, std::span<const int>);
template std::vector<BinnedColumn<uint16_t>> BinDataset(const Dataset&, int, std::span<const int>);

BinTest::BinTest(const Bins& bins, const BinSplit& split) {
  if (bins.kind == FieldKind::kIndicators) {
    last_left_ = bins.count;
    exception_ = split.bin;
  } else {
    last_left_ = split.bin;
    exception_ = split.missing_goes_left ? bins.number_bins() : -1;
  }
}

}  // namespace tabserve::trees
