#include "tabserve/train/steps/statistics.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "absl/container/flat_hash_map.h"

#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

// Folds cells into several running values and then those into one. The compiler may not reorder a
// single running sum, but it can keep these in vectors.
template <typename Fold, typename Merge>
double Reduce(std::span<const double> cells, double start, Fold fold, Merge merge) {
  constexpr size_t kLanes = 16;
  std::array<double, kLanes> lanes;
  lanes.fill(start);
  size_t row = 0;
  for (; row + kLanes <= cells.size(); row += kLanes) {
#pragma GCC unroll 1
    for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] = fold(lanes[lane], cells[row + lane]);
  }
  for (; row < cells.size(); ++row) lanes[0] = fold(lanes[0], cells[row]);
  return std::accumulate(lanes.begin(), lanes.end(), start, merge);
}

template <typename Term>
double SumOverValues(std::span<const double> cells, Term term) {
  const auto add = [term](double sum, double x) { return sum + (IsMissing(x) ? 0 : term(x)); };
  return Reduce(cells, 0, add, std::plus());
}

double MeanOfValues(std::span<const double> cells, double count) {
  return count == 0 ? 0 : SumOverValues(cells, [](double x) { return x; }) / count;
}

template <typename Summary, typename OfIndicator>
std::vector<Summary> SummarizeFeatures(const Dataset& data,
                                       Summary (*of_numbers)(std::span<const double>),
                                       OfIndicator of_indicator) {
  std::vector<std::vector<Summary>> by_field(data.schema.size());
  ParallelFor(by_field.size(), [&](size_t field) {
    if (data.schema[field].kind == FieldKind::kNumber) {
      by_field[field].push_back(of_numbers(data.cells<double>(field)));
      return;
    }
    for (const size_t ones : CountCodes(data, field).by_code) {
      by_field[field].push_back(of_indicator(ones));
    }
  });
  std::vector<Summary> all;
  for (const auto& part : by_field) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace

size_t CountGaps(std::span<const double> cells) {
  return cells.size() - static_cast<size_t>(SumOverValues(cells, [](double) { return 1.0; }));
}

double MeanOf(std::span<const double> cells) {
  return MeanOfValues(cells, cells.size() - CountGaps(cells));
}

Moments MomentsOf(std::span<const double> cells) {
  const double count = cells.size() - CountGaps(cells);
  if (count == 0) return {};
  const double rough_mean = MeanOfValues(cells, count);
  // The deviations' own mean is what rounding cost the first pass.
  const double error = SumOverValues(cells, [=](double x) { return x - rough_mean; }) / count;
  const double mean = rough_mean + error;
  const double squares = SumOverValues(cells, [=](double x) { return (x - mean) * (x - mean); });
  return {count, mean, squares / count};
}

Extremes ExtremesOf(std::span<const double> cells) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto least = [](double so_far, double x) { return x < so_far ? x : so_far; };
  const auto greatest = [](double so_far, double x) { return x > so_far ? x : so_far; };
  const Extremes extremes = {Reduce(cells, kInfinity, least, least),
                             Reduce(cells, -kInfinity, greatest, greatest)};
  return extremes.min <= extremes.max ? extremes : Extremes();
}

double ModeOf(std::span<const double> cells) {
  absl::flat_hash_map<double, size_t> counts;
  for (const double cell : cells) {
    if (!IsMissing(cell)) ++counts[cell];
  }
  const auto rarer = [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second < b.second : a.first > b.first;
  };
  return std::max_element(counts.begin(), counts.end(), rarer)->first;
}

CodeCounts CountCodes(const Dataset& data, size_t field) {
  std::vector<size_t> counts(data.schema[field].values->size() - kUnknownCode);
  const auto of_code = counts.begin() - kUnknownCode;
  for (const Code code : data.cells<Code>(field)) ++of_code[code];
  return {.by_code = {of_code, counts.end()},
          .missing = of_code[kMissingCode],
          .unknown = of_code[kUnknownCode]};
}

Moments IndicatorMoments(size_t ones, size_t rows) {
  const double count = rows;
  return {count, ones / count, ones / count * ((rows - ones) / count)};
}

std::vector<Moments> FeatureMoments(const Dataset& data) {
  return SummarizeFeatures(data, MomentsOf,
                           [&](size_t ones) { return IndicatorMoments(ones, data.rows()); });
}

std::vector<Extremes> FeatureExtremes(const Dataset& data) {
  return SummarizeFeatures(data, ExtremesOf, [&](size_t ones) {
    return Extremes{ones == data.rows() ? 1.0 : 0.0, ones > 0 ? 1.0 : 0.0};
  });
}

}  // namespace tabserve
