#include "tabserve/runtime/neighbors/search/scan.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

namespace tabserve {
namespace {

// These panels stay in the cache while all the queries go by.
constexpr size_t kPanelsAtOnce = 16;

// Measures a few rows exactly, and offers them. The terms are added as MeasureLeaf adds them, so
// that both searches give the same bits; taking four rows together hides the latency of that.
void OfferRows(const Points& points, std::array<uint32_t, 4> rows, size_t count, Point query,
               std::span<Neighbor> nearest) {
  std::array<const double*, 4> numbers;
  for (size_t i = 0; i < 4; ++i) numbers[i] = points[rows[i]].numbers.data();
  std::array<double, 4> sums{};
  for (size_t k = 0; k < query.numbers.size(); ++k) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      const double offset = numbers[i][k] - query.numbers[k];
      sums[i] += offset * offset;
    }
  }
  for (size_t i = 0; i < count; ++i) {
    const int32_t differing =
        std::inner_product(query.codes.begin(), query.codes.end(), points[rows[i]].codes.begin(), 0,
                           std::plus(), DifferingIndicators);
    Offer({sums[i] + differing, rows[i]}, nearest);
  }
}

// Each of the sum's roundings is at most an epsilon of the two squares.
Comparison LowerBoundFor(const Points& points) {
  const double error = (points.dimensions() + 8.0) * std::numeric_limits<float>::epsilon();
  return {Comparison::kSquaredDistance, points.Center(), 1 - error};
}

// The bounds of a point whose products could overflow become NaN, which rules nothing out.
void DistrustHuge(std::span<float> squares) {
  for (float& square : squares) {
    if (!(square < 1e30F)) square = std::numeric_limits<float>::quiet_NaN();
  }
}

// Rounded up, with room for what underflow may have lost.
float LimitFor(Neighbor furthest) { return furthest.distance * (1 + 1e-6) + 1e-30; }

// A value that `count` of the bounds do not exceed, and not many more.
float LimitPassing(size_t count, std::span<const float> bounds) {
  std::array<float, kPanelPoints> least;
  least.fill(std::numeric_limits<float>::infinity());
  for (size_t panel = 0; panel < bounds.size(); panel += kPanelPoints) {
    for (size_t i = 0; i < kPanelPoints; ++i) least[i] = std::min(least[i], bounds[panel + i]);
  }
  float limit = std::numeric_limits<float>::infinity();
  for (const float candidate : least) {
    uint32_t passing = 0;
    for (const float other : least) passing += other <= candidate ? 1 : 0;
    limit = std::min(limit, passing >= count ? candidate : limit);
  }
  return limit;
}

}  // namespace

Scan::Scan(Points points)
    : points_(std::move(points)),
      comparison_(LowerBoundFor(points_)),
      panels_(points_, comparison_) {
  DistrustHuge(panels_.squares);
}

void Scan::Find(const Points& queries, std::span<Neighbor> nearest) const {
  constexpr size_t kProbes = PairRange::kProbesAtOnce;
  const size_t size = nearest.size() / queries.size();
  Probes<float> probes(queries, comparison_);
  DistrustHuge(probes.squares);
  alignas(64) std::array<float, kProbes * kPanelsAtOnce * kPanelPoints> bounds;
  for (size_t panel = 0; panel < panels_.count; panel += kPanelsAtOnce) {
    for (size_t first = 0; first < queries.size(); first += kProbes) {
      const PairRange range = {first, std::min(kProbes, queries.size() - first), panel,
                               std::min(kPanelsAtOnce, panels_.count - panel)};
      ComparePairs(probes, panels_, range, bounds.data());
      for (size_t i = 0; i < range.probes; ++i) {
        Sift(queries[first + i], panel * kPanelPoints,
             {&bounds[i * range.stride()], range.stride()},
             nearest.subspan((first + i) * size, size));
      }
    }
  }
}

void Scan::Sift(Point query, size_t first_row, std::span<const float> bounds,
                std::span<Neighbor> nearest) const {
  // Later rows lose ties, so nothing can displace exact copies.
  if (nearest.back().distance == 0) return;
  const auto measure = [&](float limit, auto is_wanted) {
    std::array<uint16_t, kPanelsAtOnce * kPanelPoints> positions;
    const size_t count = FindNotAbove(bounds, limit, positions.data());
    std::array<uint32_t, 4> rows{};
    size_t waiting = 0;
    for (size_t i = 0; i < count; ++i) {
      const size_t row = first_row + positions[i];
      if (row < points_.size() && is_wanted(bounds[positions[i]])) rows[waiting++] = row;
      if (waiting == rows.size() || (waiting > 0 && i + 1 == count)) {
        OfferRows(points_, rows, std::exchange(waiting, 0), query, nearest);
      }
    }
  };
  const auto is_promising = [&](float bound) { return !(bound > LimitFor(nearest.back())); };
  if (first_row > 0 || nearest.size() > kPanelPoints) {
    return measure(LimitFor(nearest.back()), is_promising);
  }
  // With no neighbors yet every row would be measured, so the likeliest go first.
  const float guess = LimitPassing(nearest.size(), bounds);
  measure(guess, is_promising);
  measure(LimitFor(nearest.back()),
          [&](float bound) { return bound > guess && is_promising(bound); });
}

}  // namespace tabserve
