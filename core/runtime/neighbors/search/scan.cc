#include "tabserve/runtime/neighbors/search/scan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace tabserve {
namespace {

// Adds the terms as MeasureLeaf does, so that both searches give the same bits.
double SquaredDistance(Point a, Point b) {
  double sum = 0;
  for (size_t i = 0; i < a.numbers.size(); ++i) {
    sum += (a.numbers[i] - b.numbers[i]) * (a.numbers[i] - b.numbers[i]);
  }
  int32_t differing = 0;
  for (size_t i = 0; i < a.codes.size(); ++i) {
    differing += DifferingIndicators(a.codes[i], b.codes[i]);
  }
  return sum + differing;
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

}  // namespace

Scan::Scan(Points points)
    : points_(std::move(points)),
      comparison_(LowerBoundFor(points_)),
      panels_(points_, comparison_) {
  DistrustHuge(panels_.squares);
}

void Scan::Find(const Points& queries, std::span<Neighbor> nearest) const {
  // These panels stay in the cache while all the queries go by.
  constexpr size_t kPanelsAtOnce = 16;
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
  float limit = LimitFor(nearest.back());
  // Later rows lose ties, so nothing can displace exact copies.
  for (size_t panel = 0; panel < bounds.size() && nearest.back().distance > 0;
       panel += kPanelPoints) {
    int32_t beyond = 0;
    for (size_t i = 0; i < kPanelPoints; ++i) beyond += bounds[panel + i] > limit ? 1 : 0;
    if (beyond == kPanelPoints) continue;
    const size_t end = std::min(panel + kPanelPoints, points_.size() - first_row);
    for (size_t i = panel; i < end; ++i) {
      if (bounds[i] > limit) continue;
      const auto row = static_cast<uint32_t>(first_row + i);
      Offer({SquaredDistance(query, points_[row]), row}, nearest);
      limit = LimitFor(nearest.back());
    }
  }
}

}  // namespace tabserve
