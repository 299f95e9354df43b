#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace tabserve::csv {

// The first rows of a file that hold anything, as one delimiter cuts them.
struct Sample {
  struct Row {
    // Up to the last that is not empty.
    std::vector<std::string> cells;
    // With the empty ones at the end.
    size_t width = 0;
    size_t filled = 0;
    // Offsets into the text. `end` is that of the line break.
    size_t begin = 0;
    size_t end = 0;
    bool follows_empty_row = false;

    bool is_comment() const { return cells[0].starts_with('#') || cells[0].starts_with("//"); }
    absl::string_view At(size_t column) const {
      return column < cells.size() ? absl::string_view(cells[column]) : "";
    }
  };

  char delimiter = ',';
  std::vector<Row> rows;
  // The commonest width of the table's rows.
  size_t width = 1;
  bool ends_in_quotes = false;
};

// With no `delimiter`, takes the one that cuts the rows most evenly. `text` is padded as for Split.
// Rows wider than `most_cells` keep only that many.
Sample TakeSample(absl::string_view text, std::optional<char> delimiter, size_t most_cells);

}  // namespace tabserve::csv
