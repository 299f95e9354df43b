#include "tabserve/train/steps/statistics.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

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
  return cells.size() - static_cast<size_t>(SumsAround(0, cells).count);
}

double MeanOf(std::span<const double> cells) {
  const ColumnSums sums = SumsAround(0, cells);
  return sums.count == 0 ? 0 : sums.sum / sums.count;
}

Moments MomentsOf(std::span<const double> cells) {
  const double rough_mean = MeanOf(cells);
  const ColumnSums sums = SumsAround(rough_mean, cells);
  if (sums.count == 0) return {};
  // The deviations' own mean is what rounding cost the first pass.
  const double error = sums.sum / sums.count;
  return {sums.count, rough_mean + error, std::max(sums.squares / sums.count - error * error, 0.0)};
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
