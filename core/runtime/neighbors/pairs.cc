#include "tabserve/runtime/neighbors/pairs.h"

#include <algorithm>

namespace tabserve {
namespace {

// Writes the point's numbers, measured from the center, times `factor` and `stride` apart. Returns
// the point's own term in the comparison.
template <typename T>
T Place(Point point, const Comparison& comparison, T factor, T* out, size_t stride) {
  if (comparison.kind == Comparison::kDotProduct) {
    for (size_t i = 0; i < point.numbers.size(); ++i) out[i * stride] = point.numbers[i];
    return 0;
  }
  double square = std::ranges::count_if(point.codes, [](Code code) { return code >= 0; });
  for (size_t i = 0; i < point.numbers.size(); ++i) {
    const double offset = point.numbers[i] - comparison.center[i];
    out[i * stride] = factor * offset;
    square += offset * offset;
  }
  return square * comparison.square_factor;
}

}  // namespace

template <typename T>
Panels<T>::Panels(const Points& points, const Comparison& comparison)
    : count((points.size() + kPanelPoints - 1) / kPanelPoints),
      dimensions(points.dimensions()),
      groups(points.groups()),
      squares(count * kPanelPoints, 0),
      numbers(count * kPanelPoints * dimensions, 0),
      codes(count * kPanelPoints * groups, 0) {
  for (size_t row = 0; row < points.size(); ++row) {
    const size_t lane = row % kPanelPoints;
    const size_t first = row - lane;
    const Point point = points[row];
    squares[row] =
        Place<T>(point, comparison, 1, numbers.data() + first * dimensions + lane, kPanelPoints);
    for (size_t i = 0; i < groups; ++i) {
      codes[first * groups + i * kPanelPoints + lane] = point.codes[i];
    }
  }
}

template <typename T>
Probes<T>::Probes(const Points& points, const Comparison& comparison)
    : factor(comparison.kind == Comparison::kDotProduct ? 1 : -2),
      squares(points.size()),
      numbers(points.size() * points.dimensions()),
      codes(points.size() * points.groups()) {
  for (size_t row = 0; row < points.size(); ++row) {
    const Point point = points[row];
    squares[row] = Place(point, comparison, factor, numbers.data() + row * points.dimensions(), 1);
    // Two rows with no indicator in a group must not count as a match.
    std::ranges::replace_copy(point.codes, codes.data() + row * points.groups(), kNoIndicator,
                              kUnknownCode);
  }
}

template struct Panels<float>;
template struct Panels<double>;
template struct Probes<float>;
template struct Probes<double>;

Comparison KernelFunction::ComparisonFor(const Points& points) const {
  if (kind != kRbf) return {};
  return {Comparison::kSquaredDistance, points.Center()};
}

}  // namespace tabserve
