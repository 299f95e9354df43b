#include "tabserve/train/trees/boosting/matrix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <ranges>
#include <utility>

#include "tabserve/base/memory.h"
#include "tabserve/train/parallel.h"

namespace tabserve::trees {
namespace {

// A pass over the rows counts one word's worth of bundles, whose sums fit in the first-level cache.
constexpr size_t kWordBytes = sizeof(uint64_t);
constexpr size_t kPanelWords = 4;
constexpr size_t kPanelBundles = kPanelWords * kWordBytes;
// More than 256, so that the same bin of every bundle does not fall in the same cache set.
constexpr size_t kSumsStride = 264;
constexpr size_t kChunkRows = 1024;

size_t WordsFor(size_t bundles) { return (bundles + kWordBytes - 1) / kWordBytes; }

// Some scattered rows, gathered word by word so that a pass reads only what it needs.
struct Chunk {
  template <size_t kWords>
  void Gather(const uint8_t* panel, std::span<const RowIndex> rows, const Sums* all_gradients) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t row = rows[i];
#pragma GCC unroll 4
      for (size_t word = 0; word < kWords; ++word) {
        std::memcpy(&words[word][i], panel + (row * kWords + word) * kWordBytes, kWordBytes);
      }
      gradients[i] = all_gradients[row];
    }
  }

  // The first row's byte at this place in a panel's row.
  const uint8_t* ByteAt(size_t place) const {
    return reinterpret_cast<const uint8_t*>(words[place / kWordBytes]) + place % kWordBytes;
  }

  // The last row, too, may be read from the middle of its word.
  uint64_t words[kPanelWords][kChunkRows + 8];
  Sums gradients[kChunkRows];
};

// The entries of some array that the next chunk will need.
struct Lookahead {
  const void* array;
  size_t entry_bytes;
  const RowIndex* rows;
};

// Counting is bound by its stores, which leaves time to fetch ahead. Adjacent bundles take just one
// load; scattered ones need all the registers.
template <size_t kBundles, bool kAreAdjacent>
void CountPass(const uint8_t* const* bundles, std::span<const Sums> gradients, Lookahead ahead,
               Sums* sums) {
  const uint8_t* bytes[kBundles];
  std::copy_n(bundles, kBundles, bytes);
  for (size_t row = 0; row < gradients.size(); ++row) {
    const Sums gradient = gradients[row];
    uint64_t word = 0;
    if constexpr (kAreAdjacent) {
      __builtin_prefetch(
          static_cast<const char*>(ahead.array) + ahead.rows[row] * ahead.entry_bytes, 0, 2);
      std::memcpy(&word, bytes[0] + row * kWordBytes, kWordBytes);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < kBundles; ++i) {
      const size_t value = kAreAdjacent ? word >> 8 * i & 0xFF : bytes[i][row * kWordBytes];
      (sums + i * kSumsStride)[value] += gradient;
    }
  }
}

template <bool kAreAdjacent>
constexpr std::array kPasses = {CountPass<1, kAreAdjacent>, CountPass<2, kAreAdjacent>,
                                CountPass<3, kAreAdjacent>, CountPass<4, kAreAdjacent>,
                                CountPass<5, kAreAdjacent>, CountPass<6, kAreAdjacent>,
                                CountPass<7, kAreAdjacent>, CountPass<8, kAreAdjacent>};

// `places` are those of the bundles in a row of `row_bytes`.
void CountBundles(const uint8_t* panel, size_t row_bytes, std::span<const size_t> places,
                  const BinMatrix::Rows& rows, Sums* sums) {
  Chunk chunk;
  const auto gather = row_bytes == kWordBytes       ? &Chunk::Gather<1>
                      : row_bytes == 2 * kWordBytes ? &Chunk::Gather<2>
                                                    : &Chunk::Gather<kPanelWords>;
  const uint8_t* bundles[kPanelBundles];
  std::ranges::transform(places, bundles, [&](size_t place) { return chunk.ByteAt(place); });
  const size_t passes = WordsFor(places.size());
  for (size_t first = 0; first < rows.rows.size(); first += kChunkRows) {
    const size_t count = std::min(kChunkRows, rows.rows.size() - first);
    (chunk.*gather)(panel, rows.rows.subspan(first, count), rows.gradients);
    const RowIndex* next = &rows.rows[std::min(first + count, rows.rows.size() - count)];
    for (size_t pass = 0; pass < passes; ++pass) {
      const size_t begin = places.size() * pass / passes;
      const size_t last = places.size() * (pass + 1) / passes - 1;
      const bool are_adjacent = std::endian::native == std::endian::little &&
                                bundles[last] - bundles[begin] == last - begin;
      const Lookahead ahead = pass % 2 == 0 ? Lookahead{panel, row_bytes, next}
                                            : Lookahead{rows.gradients, sizeof(Sums), next};
      (are_adjacent ? kPasses<true> : kPasses<false>)[last - begin](
          &bundles[begin], {chunk.gradients, count}, ahead, sums + begin * kSumsStride);
    }
  }
}

}  // namespace

BinMatrix::BinMatrix(std::vector<BoostingColumn> columns, size_t rows)
    : columns_(std::move(columns)), offsets_(columns_.size()) {
  std::vector<Bundle> bundles = MakeBundles(rows);
  panels_.resize((bundles.size() + kPanelBundles - 1) / kPanelBundles);
  for (size_t i = 0; i < bundles.size(); ++i) {
    Panel& panel = panels_[i * panels_.size() / bundles.size()];
    for (const int column : bundles[i].columns) {
      offsets_[column] = histogram_size_;
      histogram_size_ += columns_[column].bins.count;
    }
    panel.bundles.push_back(std::move(bundles[i]));
  }
  ParallelFor(panels_.size(), [&](size_t panel) { Fill(panels_[panel], rows); });
}

// Each bundle starts with the widest column left, and takes the narrowest while they fit.
std::vector<BinMatrix::Bundle> BinMatrix::MakeBundles(size_t rows) const {
  // Taking a bundle apart costs time for each of its values, which a usual leaf must pay back.
  const size_t most_values = std::min<size_t>(rows / 64, 256);
  const auto bins_of = [&](int column) -> size_t { return columns_[column].bins.count; };
  std::vector<int> order(columns_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, bins_of);

  std::vector<Bundle> bundles;
  for (size_t narrow = 0, wide = order.size(); narrow < wide;) {
    Bundle& bundle = bundles.emplace_back();
    const auto add = [&](int column) {
      bundle.columns.push_back(column);
      bundle.values *= bins_of(column);
    };
    add(order[--wide]);
    while (narrow < wide && bundle.values * bins_of(order[narrow]) <= most_values) {
      add(order[narrow++]);
    }
  }
  return bundles;
}

void BinMatrix::Fill(Panel& panel, size_t rows) const {
  // Each word gets an equal share of the bundles, as each pass does.
  const size_t bundles = panel.bundles.size();
  const size_t words = WordsFor(bundles);
  for (size_t word = 0, i = 0; word < words; ++word) {
    for (size_t place = word * kWordBytes; i < bundles * (word + 1) / words; ++i)
      panel.bundles[i].place = place++;
  }
  const size_t row_bytes = panel.row_bytes = std::bit_ceil(words) * kWordBytes;
  panel.bytes = hwy::AllocateAligned<uint8_t>(rows * row_bytes);
  AdviseFilling(panel.bytes.get(), rows * row_bytes);
  ParallelChunks(rows, kChunkRows, [&](size_t begin, size_t end) {
    for (const Bundle& bundle : panel.bundles) {
      uint8_t* out = &panel.bytes[begin * row_bytes + bundle.place];
      uint8_t joint[kChunkRows] = {};
      for (const int column : std::views::reverse(bundle.columns)) {
        const uint8_t* cells = columns_[column].cells->data() + begin;
        const int bins = columns_[column].bins.count;
        for (size_t i = 0; i < end - begin; ++i) joint[i] = joint[i] * bins + cells[i];
      }
      for (size_t i = 0; i < end - begin; ++i) out[i * row_bytes] = joint[i];
    }
  });
}

// Peels off the highest digit each time, folding the rest onto the start of `joint`.
void BinMatrix::Unbundle(const Bundle& bundle, Sums* joint, Sums* histogram) const {
  size_t values = bundle.values;
  for (const int column : std::views::reverse(std::span(bundle.columns).subspan(1))) {
    const size_t bins = columns_[column].bins.count;
    values /= bins;
    for (size_t bin = 0; bin < bins; ++bin) {
      const Sums* slice = joint + bin * values;
      histogram[offsets_[column] + bin] = std::accumulate(slice, slice + values, Sums{0});
      if (bin > 0) std::transform(slice, slice + values, joint, joint, std::plus());
    }
  }
  std::copy_n(joint, values, histogram + offsets_[bundle.columns.front()]);
}

void BinMatrix::Count(size_t panel_index, const Rows& rows, std::span<const uint8_t> is_used,
                      Sums* histogram) const {
  const Panel& panel = panels_[panel_index];
  const Bundle* used[kPanelBundles];
  size_t places[kPanelBundles];
  alignas(64) Sums sums[kPanelBundles * kSumsStride];
  size_t count = 0;
  for (const Bundle& bundle : panel.bundles) {
    if (std::ranges::none_of(bundle.columns, [&](int column) { return is_used[column]; })) continue;
    std::fill_n(sums + count * kSumsStride, bundle.values, 0);
    used[count] = &bundle;
    places[count++] = bundle.place;
  }
  if (count == 0) return;
  CountBundles(panel.bytes.get(), panel.row_bytes, {places, count}, rows, sums);
  for (size_t i = 0; i < count; ++i) Unbundle(*used[i], sums + i * kSumsStride, histogram);
}

}  // namespace tabserve::trees
