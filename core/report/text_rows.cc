#include "tabserve/report/text_rows.h"

#include <cmath>

#include "absl/strings/str_format.h"

#include "tabserve/base/text_table.h"

namespace tabserve {

std::string TableText(const TextRows& rows, size_t text_columns) {
  TextTable table(text_columns);
  for (const std::vector<std::string>& row : rows) table.AddRow(row);
  return table.Render();
}

std::string BriefNumber(double value) {
  if (!std::isfinite(value)) return "";
  std::string text = ShortNumber(value + 0.0);
  if (text.find('e') != std::string::npos) return absl::StrFormat("%.4g", value);
  if (text.find('.') == std::string::npos) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string Percent(double share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  return absl::StrFormat("%.1f%%", 100 * share);
}

}  // namespace tabserve
