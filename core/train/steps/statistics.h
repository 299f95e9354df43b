// Summaries of one column. Gaps are skipped.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/steps/sums.h"

namespace tabserve {

// All 0 for a column with no values.
struct Moments {
  double count = 0;
  double mean = 0;
  // Of the population: the squared deviations are divided by `count`.
  double variance = 0;
};

struct CodeCounts {
  std::vector<size_t> by_code;
  // In a group of indicators, the rows in which all are 0.
  size_t missing = 0;
  size_t unknown = 0;
};

size_t CountGaps(std::span<const double> cells);
double MeanOf(std::span<const double> cells);
Moments MomentsOf(std::span<const double> cells);
// Needs at least one value. The least of equally frequent values wins.
double ModeOf(std::span<const double> cells);

Moments IndicatorMoments(size_t ones, size_t rows);

// For a category field or a group of indicators.
CodeCounts CountCodes(const Dataset& data, size_t field);

// For each feature of a dataset of numbers and indicators.
std::vector<Moments> FeatureMoments(const Dataset& data);
std::vector<Extremes> FeatureExtremes(const Dataset& data);

}  // namespace tabserve
