// What `tabserve profile` finds in a table.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/csv/reader.h"
#include "tabserve/report/profile/correlation.h"

namespace tabserve {

struct ValueCount {
  std::string value;
  size_t rows;
};

// Of numbers, or of dates as seconds.
struct Distribution {
  double mean;
  // Dividing by one less than the count, so NaN for a single value.
  double deviation;
  double min, lower_quartile, median, upper_quartile, max;
  // Bins of equal width from `min`. Each holds its lower edge, and the last its upper too.
  double bin_width;
  std::vector<size_t> histogram;
};

struct ColumnProfile {
  std::string name;
  ColumnType type;
  size_t missing = 0;
  size_t distinct = 0;
  // Numbers and dates, unless every cell is missing.
  std::optional<Distribution> distribution;
  // Categories: the commonest few, in that order.
  std::vector<ValueCount> commonest;
};

struct TargetProfile {
  // A position in the columns.
  size_t column;
  // The commonest first. Empty for regression.
  std::vector<ValueCount> classes;
};

struct Correlations {
  // Ordered by clustering.
  std::vector<std::string> names;
  // Row-major.
  std::vector<Correlation> cells;
  // The rows that were used, which may be a sample.
  size_t rows = 0;

  const Correlation& at(size_t a, size_t b) const { return cells[a * names.size() + b]; }
};

struct TableProfile {
  std::string path;
  size_t rows = 0;
  // What the reader settled on.
  std::vector<std::string> dialect;
  std::vector<ColumnProfile> columns;
  // From a number of missing cells to how many rows have that many.
  std::map<size_t, size_t> rows_by_missing;
  std::optional<TargetProfile> target;
  Correlations correlations;
  // What was sampled or left out.
  std::vector<std::string> notes;
};

// `target` may be empty. Everything but the correlations is exact.
absl::StatusOr<TableProfile> ProfileTable(const std::string& path, const csv::Options& options,
                                          const std::string& target);

}  // namespace tabserve
