#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/csv/reader.h"

namespace tabserve::csv {

// Where the table lies in a file's text.
struct Layout {
  char delimiter = ',';
  // One for each cell of a row.
  std::vector<std::string> names;
  // How many of the first columns are an unnamed index, which nobody is shown.
  size_t index_columns = 0;
  // A row may have empty cells after the named ones, up to this many in all.
  size_t most_cells = 0;
  // The header as it is written, to notice it further down; empty if that would prove nothing.
  std::string header_text;
  // Where the rows start.
  size_t body_offset = 0;
  size_t body_line = 1;
  // What was settled on, for the summary.
  std::vector<std::string> notes;
};

// Spreadsheets may pad each row with empty cells, up to their full width.
inline constexpr size_t kMostEmptyCells = 16'384;

// `head` is the start of the text, padded as for Split. If it is all of it, it ends in a line
// break.
absl::StatusOr<Layout> DetectLayout(absl::string_view head, const Options& options);

}  // namespace tabserve::csv
