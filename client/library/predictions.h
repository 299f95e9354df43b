#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tabserve::client {

// One version's answers to a table, in the order of its rows.
struct Predictions {
  // Cells that were answered, but are worth knowing of.
  struct Warning {
    std::string column;
    // "unknown_category", "missing_value" or "out_of_range".
    std::string reason;
    size_t count = 0;
    size_t first_row = 0;
  };

  struct RefusedRow {
    size_t row = 0;
    std::string column;
    // Such as "wrong_type" or "null_not_allowed".
    std::string reason;
    // The server describes only the first few of each part.
    std::string description;
  };

  int64_t version = 0;
  std::string id;
  size_t rows = 0;

  // Classification.
  std::vector<std::string> classes;
  std::vector<std::string> labels;
  // Row-major. A model gives one or the other.
  std::vector<double> probabilities;
  std::vector<double> scores;
  std::string positive_class;
  std::optional<double> threshold;

  // Regression.
  std::vector<double> values;

  std::vector<Warning> warnings;
  // Only for a partial request; ascending. These rows keep their places above, with the empty label
  // and NaN. If no row was answered, there are no probabilities or scores at all.
  std::vector<RefusedRow> refused_rows;

  // One for each class, or none if the model gives none.
  std::span<const double> ProbabilitiesOf(size_t row) const { return RowOf(probabilities, row); }
  // One for each class, or with two classes only the second's.
  std::span<const double> ScoresOf(size_t row) const { return RowOf(scores, row); }

 private:
  std::span<const double> RowOf(std::span<const double> cells, size_t row) const {
    const size_t width = cells.size() / rows;
    return cells.subspan(row * width, width);
  }
};

}  // namespace tabserve::client
