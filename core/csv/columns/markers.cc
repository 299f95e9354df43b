#include "tabserve/csv/columns/markers.h"

#include <algorithm>

#include "tabserve/base/text.h"

namespace tabserve::csv {
namespace {

constexpr absl::string_view kAnywhere[] = {"NA",   "N/A", "n/a",  "NaN",  "nan", "null",
                                           "NULL", "?",   "#N/A", "<NA>", "\\N"};
constexpr absl::string_view kAmongQuantities[] = {"None", "Null", "na", "NAN", "-nan", "NaT"};

}  // namespace

bool IsUsualMarker(absl::string_view text, ColumnType type) {
  if (text.size() > 4 || type == ColumnType::kText) return false;
  return std::ranges::count(kAnywhere, text) > 0 ||
         (type != ColumnType::kCategory && std::ranges::count(kAmongQuantities, text) > 0);
}

Markers::Markers(const std::vector<std::string>& stated) {
  for (const std::string& marker : stated) {
    const std::string& text = stated_.emplace_back(TrimSpaces(marker));
    if (const auto number = ParseNumber(text)) numbers_.emplace_back(*number, text);
    replace_usual_ones_ |= text.empty() || IsUsualMarker(text, ColumnType::kCategory);
  }
}

bool Markers::Has(absl::string_view text, ColumnType type) const {
  if (text.empty()) return true;
  if (type == ColumnType::kText) return false;
  if (IsStated(text)) return true;
  return !(type == ColumnType::kCategory && replace_usual_ones_) && IsUsualMarker(text, type);
}

bool Markers::IsStated(absl::string_view text) const {
  return std::find(stated_.begin(), stated_.end(), text) != stated_.end();
}

const std::string* Markers::Spelling(double number) const {
  for (const auto& [value, text] : numbers_) {
    if (value == number) return &text;
  }
  return nullptr;
}

std::vector<std::string> Markers::InEffect(ColumnType type) const {
  if (type == ColumnType::kText) return {};
  // The empty marker says something only here, where it replaces the usual ones.
  if (type == ColumnType::kCategory && replace_usual_ones_) return stated_;
  std::vector<std::string> markers;
  for (const std::string& text : stated_) NoteMarker(text, markers);
  if (type == ColumnType::kNumber) return markers;
  for (const absl::string_view text : kAnywhere) NoteMarker(text, markers);
  if (type == ColumnType::kCategory) return markers;
  for (const absl::string_view text : kAmongQuantities) NoteMarker(text, markers);
  return markers;
}

void NoteMarker(absl::string_view text, std::vector<std::string>& seen) {
  if (text.empty()) return;
  const auto place = std::lower_bound(seen.begin(), seen.end(), text);
  if (place == seen.end() || *place != text) seen.emplace(place, text);
}

}  // namespace tabserve::csv
