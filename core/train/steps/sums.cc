#include "tabserve/train/steps/sums.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "tabserve/runtime/cells.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/train/steps/sums.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each running value is split this many ways, whatever the width of a vector.
constexpr size_t kWays = 8;
using Ways = std::array<double, kWays>;
constexpr hn::CappedTag<double, kWays> kTag;

// The cells that do not make up a whole stride, and then `padding`.
Ways TailOf(std::span<const double> cells, double padding) {
  Ways tail;
  tail.fill(padding);
  std::ranges::copy(cells.last(cells.size() % kWays), tail.begin());
  return tail;
}

double Total(const Ways& ways) { return std::accumulate(ways.begin(), ways.end(), 0.0); }

struct SplitSums {
  Ways count = {};
  Ways sum = {};
  Ways squares = {};
  Ways products = {};

  // `size` is a multiple of kWays. `factors` may be null.
  void Add(double origin, const double* cells, const double* factors, size_t size) {
    for (size_t way = 0; way < kWays; way += hn::Lanes(kTag)) {
      auto counts = hn::LoadU(kTag, &count[way]);
      auto sums = hn::LoadU(kTag, &sum[way]);
      auto squared = hn::LoadU(kTag, &squares[way]);
      auto multiplied = hn::LoadU(kTag, &products[way]);
      for (size_t row = way; row < size; row += kWays) {
        const auto cell = hn::LoadU(kTag, cells + row);
        const auto is_value = hn::Eq(cell, cell);
        const auto distance = hn::IfThenElseZero(is_value, hn::Sub(cell, hn::Set(kTag, origin)));
        counts = hn::Add(counts, hn::IfThenElseZero(is_value, hn::Set(kTag, 1)));
        sums = hn::Add(sums, distance);
        squared = hn::Add(squared, hn::Mul(distance, distance));
        if (factors == nullptr) continue;
        multiplied = hn::Add(multiplied, hn::Mul(distance, hn::LoadU(kTag, factors + row)));
      }
      hn::StoreU(counts, kTag, &count[way]);
      hn::StoreU(sums, kTag, &sum[way]);
      hn::StoreU(squared, kTag, &squares[way]);
      hn::StoreU(multiplied, kTag, &products[way]);
    }
  }
};

ColumnSums SumsAround(double origin, std::span<const double> cells,
                      std::span<const double> factors) {
  // Narrow vectors go over a tile several times, so it is short.
  constexpr size_t kTile = 16 * kWays;
  const size_t whole = cells.size() / kWays * kWays;
  SplitSums split;
  for (size_t first = 0; first < whole; first += kTile) {
    split.Add(origin, &cells[first], factors.empty() ? nullptr : &factors[first],
              std::min(kTile, whole - first));
  }
  split.Add(origin, TailOf(cells, kMissingNumber).data(), TailOf(factors, 0).data(), kWays);
  return {Total(split.count), Total(split.sum), Total(split.squares), Total(split.products)};
}

Extremes ExtremesOf(std::span<const double> cells) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Ways least;
  Ways greatest;
  least.fill(kInfinity);
  greatest.fill(-kInfinity);
  const auto take = [&](const double* stride) HWY_ATTR {
    HWY_UNROLL(8)
    for (size_t way = 0; way < kWays; way += hn::Lanes(kTag)) {
      const auto cell = hn::LoadU(kTag, stride + way);
      const auto low = hn::LoadU(kTag, &least[way]);
      const auto high = hn::LoadU(kTag, &greatest[way]);
      hn::StoreU(hn::IfThenElse(hn::Lt(cell, low), cell, low), kTag, &least[way]);
      hn::StoreU(hn::IfThenElse(hn::Gt(cell, high), cell, high), kTag, &greatest[way]);
    }
  };
  for (size_t row = 0; row + kWays <= cells.size(); row += kWays) take(&cells[row]);
  take(TailOf(cells, kMissingNumber).data());
  const Extremes extremes = {std::ranges::min(least), std::ranges::max(greatest)};
  return extremes.min <= extremes.max ? extremes : Extremes();
}

}  // namespace
}  // namespace tabserve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve {

HWY_EXPORT(SumsAround);
HWY_EXPORT(ExtremesOf);

ColumnSums SumsAround(double origin, std::span<const double> cells,
                      std::span<const double> factors) {
  return HWY_DYNAMIC_DISPATCH(SumsAround)(origin, cells, factors);
}

Extremes ExtremesOf(std::span<const double> cells) {
  return HWY_DYNAMIC_DISPATCH(ExtremesOf)(cells);
}

}  // namespace tabserve
#endif
