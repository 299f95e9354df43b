#include "tabserve/csv/writer.h"

#include <utility>

#include "absl/strings/match.h"

#include "tabserve/base/text.h"
#include "tabserve/runtime/cells.h"

namespace tabserve::csv {
namespace {

bool WouldBeFormula(absl::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  if (first == absl::string_view::npos) return false;
  // A label such as -1 is harmless, and has to read back as it was.
  return absl::StrContains("=+-@\t\r\n", text[first]) && !ParseNumber(text);
}

}  // namespace

void Writer::StartCell() {
  if (cells_in_row_++ > 0) text_ += ',';
}

void Writer::Text(absl::string_view text) {
  StartCell();
  // Where a spreadsheet splits at semicolons or tabs, a formula could start after one.
  const bool is_quoted = text.find_first_of(",\"\r\n;\t|") != absl::string_view::npos;
  if (is_quoted) text_ += '"';
  if (WouldBeFormula(text)) text_ += '\'';
  for (const char letter : text) {
    if (letter == '"') text_ += '"';
    text_ += letter;
  }
  if (is_quoted) text_ += '"';
  row_is_empty_ &= text.empty();
}

void Writer::Number(double value) {
  StartCell();
  if (IsMissing(value)) return;
  AppendNumber(value, text_);
  row_is_empty_ = false;
}

void Writer::EndRow() {
  // Readers skip an empty line.
  if (cells_in_row_ == 1 && row_is_empty_) text_ += "\"\"";
  text_ += '\n';
  cells_in_row_ = 0;
  row_is_empty_ = true;
}

std::string Writer::Take() { return std::exchange(text_, {}); }

}  // namespace tabserve::csv
