#include "tabserve/train/steps/quantiles.h"

#include <algorithm>
#include <cmath>

#include "hwy/contrib/sort/vqsort.h"

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/cells.h"

namespace tabserve {
namespace {

// A vectorized sort of all values is faster than the standard library's selection of a few.
Buffer<double> SortedValues(std::span<const double> cells) {
  Buffer<double> values(cells.size());
  size_t count = 0;
  for (const double cell : cells) {
    values[count] = cell + 0.0;  // The sum turns -0 into 0, which sorts alike on every CPU.
    count += !IsMissing(cell);
  }
  values.resize(count);
  hwy::Sorter()(values.data(), count, hwy::SortAscending());
  return values;
}

// Rounds as NumPy does.
double Interpolate(double low, double high, double share) {
  const double span = high - low;
  if (!std::isfinite(span)) return std::lerp(low, high, share);
  return share < 0.5 ? low + span * share : high - span * (1 - share);
}

double QuantileOf(std::span<const double> sorted, double level, Between method) {
  const double count = static_cast<double>(sorted.size());
  const double position = method == Between::kInterpolate ? (count - 1) * level : count * level - 1;
  if (position < 0) return sorted.front();
  if (position >= count - 1) return sorted.back();
  const auto below = static_cast<size_t>(position);
  double share = position - static_cast<double>(below);
  if (method == Between::kAverageSteps) share = share == 0 ? 0.5 : 1;
  return Interpolate(sorted[below], sorted[below + 1], share);
}

}  // namespace

std::vector<double> Percentiles(std::span<const double> cells, std::span<const double> percents,
                                Between method) {
  const Buffer<double> sorted = SortedValues(cells);
  std::vector<double> found;
  for (const double percent : percents) found.push_back(QuantileOf(sorted, percent / 100, method));
  return found;
}

double Percentile(std::span<const double> cells, double percent) {
  return Percentiles(cells, {&percent, 1}).front();
}

}  // namespace tabserve
