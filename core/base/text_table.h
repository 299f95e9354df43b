#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tabserve {

// Rows of cells, lined up for a terminal. Cells may hold users' text: it is made printable.
class TextTable {
 public:
  // That many columns on the left hold text; the rest hold numbers, which line up on the right.
  explicit TextTable(size_t text_columns = 1) : text_columns_(text_columns) {}

  void AddRow(std::vector<std::string> cells);
  std::string Render(size_t indent = 0) const;

 private:
  size_t text_columns_;
  std::vector<std::vector<std::string>> rows_;
};

// Four decimals or so, for reading rather than reading back.
std::string ShortNumber(double value);

}  // namespace tabserve
