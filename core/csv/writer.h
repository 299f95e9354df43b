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
  std::string text_;
  bool row_has_cell_ = false;
};

}  // namespace tabserve::csv
