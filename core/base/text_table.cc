#include "tabserve/base/text_table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"

namespace tabserve {

void TextTable::AddRow(std::vector<std::string> cells) {
  constexpr size_t kLongestCell = 160;
  for (std::string& cell : cells) cell = Printable(cell, kLongestCell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::Render(size_t indent) const {
  std::vector<size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], DisplayWidth(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent, ' ');
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - DisplayWidth(row[i]), ' ');
      line += (i < text_columns_ ? row[i] + padding : padding + row[i]) + "  ";
    }
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + "\n";
  }
  return text;
}

std::string ShortNumber(double value) {
  const double size = std::abs(value);
  if (size >= 1e12 || (size < 1e-3 && size > 0)) return absl::StrFormat("%.3e", value);
  return absl::StrFormat("%.*f", size >= 1e4 ? 0 : size >= 100 ? 2 : 4, value);
}

}  // namespace tabserve
