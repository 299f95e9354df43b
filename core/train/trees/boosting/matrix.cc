#include "tabserve/train/trees/boosting/matrix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

#include "tabserve/train/parallel.h"

namespace tabserve::trees {
namespace {

constexpr size_t kPanelBundles = 32;
// One pass counts few enough bundles for their sums to stay in the first-level cache.
constexpr size_t kPassBundles = 8;
// More than 256, so that the same bin of every bundle does not fall in the same cache set.
constexpr size_t kSumsStride = 264;
constexpr size_t kChunkRows = 2048;
constexpr size_t kRowsAhead = 24;

struct Visit {
  size_t offset;
  Sums gradient;
};

// `visits` has kRowsAhead more after its end.
template <size_t kBundles>
void CountPass(const uint8_t* const* bundles, std::span<const Visit> visits, Sums* sums) {
  const uint8_t* bytes[kBundles];
  std::copy_n(bundles, kBundles, bytes);
  for (const Visit& visit : visits) {
    __builtin_prefetch(bytes[0] + (&visit)[kRowsAhead].offset);
    const auto [offset, gradient] = visit;
#pragma GCC unroll 8
    for (size_t i = 0; i < kBundles; ++i) (sums + i * kSumsStride)[bytes[i][offset]] += gradient;
  }
}

constexpr std::array kPasses = {CountPass<1>, CountPass<2>, CountPass<3>, CountPass<4>,
                                CountPass<5>, CountPass<6>, CountPass<7>, CountPass<kPassBundles>};

void CountBundles(std::span<const uint8_t* const> bundles, size_t row_bytes,
                  const BinMatrix::Rows& rows, Sums* sums) {
  const size_t passes = (bundles.size() + kPassBundles - 1) / kPassBundles;
  Visit visits[kChunkRows + kRowsAhead];
  for (size_t first = 0; first < rows.rows.size(); first += kChunkRows) {
    const size_t count = std::min(kChunkRows, rows.rows.size() - first);
    const RowIndex* chunk = &rows.rows[first];
    const Sums* gradients = rows.gradients;
    for (size_t i = 0; i < count; ++i) visits[i] = {chunk[i] * row_bytes, gradients[chunk[i]]};
    std::fill_n(visits + count, kRowsAhead, visits[0]);
    for (size_t pass = 0; pass < passes; ++pass) {
      const size_t begin = bundles.size() * pass / passes;
      const size_t end = bundles.size() * (pass + 1) / passes;
      kPasses[end - begin - 1](&bundles[begin], {visits, count}, sums + begin * kSumsStride);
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
      panel.columns.push_back(column);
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
  const size_t row_bytes = panel.row_bytes = std::bit_ceil(panel.bundles.size());
  panel.bytes = hwy::AllocateAligned<uint8_t>(rows * row_bytes);
  ParallelChunks(rows, kChunkRows, [&](size_t begin, size_t end) {
    uint8_t* out = &panel.bytes[begin * row_bytes];
    for (const Bundle& bundle : panel.bundles) {
      uint8_t joint[kChunkRows] = {};
      for (const int column : std::views::reverse(bundle.columns)) {
        const uint8_t* cells = columns_[column].cells->data() + begin;
        const int bins = columns_[column].bins.count;
        for (size_t i = 0; i < end - begin; ++i) joint[i] = joint[i] * bins + cells[i];
      }
      for (size_t i = 0; i < end - begin; ++i) out[i * row_bytes] = joint[i];
      ++out;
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
  const uint8_t* bytes[kPanelBundles];
  alignas(64) Sums sums[kPanelBundles * kSumsStride];
  size_t count = 0;
  for (size_t i = 0; i < panel.bundles.size(); ++i) {
    const Bundle& bundle = panel.bundles[i];
    if (std::ranges::none_of(bundle.columns, [&](int column) { return is_used[column]; })) continue;
    std::fill_n(sums + count * kSumsStride, bundle.values, 0);
    used[count] = &bundle;
    bytes[count++] = &panel.bytes[i];
  }
  if (count == 0) return;
  CountBundles({bytes, count}, panel.row_bytes, rows, sums);
  for (size_t i = 0; i < count; ++i) Unbundle(*used[i], sums + i * kSumsStride, histogram);
}

}  // namespace tabserve::trees
