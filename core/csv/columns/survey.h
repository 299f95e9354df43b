#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tabserve/csv/columns/form.h"
#include "tabserve/csv/columns/markers.h"
#include "tabserve/runtime/table.h"

namespace tabserve::csv {

// How a coded column's values read as numbers or as dates. Examples are codes, each the first of
// its kind in the file.
struct Survey {
  ColumnType type = ColumnType::kNumber;
  size_t rows = 0;
  // Cells that read so in at least one convention, and cells that are neither that nor missing.
  size_t fitting = 0;
  size_t misfits = 0;
  size_t infinities = 0;
  // How many different texts those cells hold.
  size_t fitting_values = 0;
  size_t misfit_values = 0;
  std::optional<Code> misfit;
  // Fits this convention only.
  std::optional<Code> proof[2];
  // Fits both, with two meanings.
  std::optional<Code> ambiguous;

  // Numbers only.
  absl::string_view unit;
  std::optional<Code> with_unit;
  std::optional<Code> with_other_unit;
  bool has_leading_zero = false;
  bool has_long_integer = false;
  bool has_fraction = false;

  Evidence evidence() const { return {{proof[0].has_value(), proof[1].has_value()}}; }
  // Misfits in up to 5% of the rows are faults, unless they are a large part of a sparse column.
  bool has_many_misfits() const { return 20 * misfits > rows || 4 * misfits > fitting; }
  bool has_few_words() const { return misfit_values <= 3; }
  // Whether the misfits look like markers among measurements, however many cells they fill.
  bool has_likely_markers() const { return misfit && has_few_words() && fitting_values > 10; }
  bool holds_codes() const { return has_leading_zero || (has_long_integer && !has_fraction); }
};

// `type` is kNumber or kDatetime. Stops early once the column is plainly of another type.
Survey TakeSurvey(const Table::Column& column, ColumnType type, const Markers& markers);

// The survey as numbers or else as dates, whichever most of the cells or values are, if either.
std::optional<Survey> FindBestSurvey(const Table::Column& column, const Markers& markers);

}  // namespace tabserve::csv
