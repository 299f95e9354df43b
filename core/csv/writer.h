#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace tabserve::csv {

// Builds comma-separated text a cell at a time.
class Writer {
 public:
  // Quoted where needed, and guarded so that a spreadsheet does not take it for a formula.
  void Text(absl::string_view text);
  // Reads back exactly. A missing number is an empty cell.
  void Number(double value);
  void EndRow();

  // Returns what has been written, and starts afresh.
  std::string Take();

 private:
  void StartCell();

  std::string text_;
  int cells_in_row_ = 0;
  bool row_is_empty_ = true;
};

}  // namespace tabserve::csv
