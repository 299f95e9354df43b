#include "tabserve/csv/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tabserve/csv/errors.h"

namespace tabserve::csv {
namespace {

bool EndsInSum(std::span<const double> numbers) {
  const double last = numbers.back();
  double sum = 0;
  for (const double number : numbers.first(numbers.size() - 1)) {
    // With one 1 among 0s, a last 1 is the sum by chance.
    if (number == last) return false;
    if (!IsMissing(number)) sum += number;
  }
  // A spreadsheet rounds the total that it shows.
  return std::abs(sum - last) <= 1e-5 * std::abs(last);
}

}  // namespace

void DescribeForms(std::span<const Draft> drafts, std::vector<std::string>& notes) {
  std::map<std::string, std::vector<std::string>> columns_by_trait;
  std::vector<std::string> markers;
  bool has_point = false;
  for (const Draft& draft : drafts) {
    for (const std::string& marker : draft.column.missing_markers) NoteMarker(marker, markers);
    if (!draft.form || !draft.form->convention) continue;
    const Form& form = *draft.form;
    const bool is_first = form.convention == kPointOrDayFirst;
    const auto note = [&](const std::string& trait) {
      columns_by_trait[trait].push_back(draft.column.name);
    };
    if (!form.unit.empty()) note(absl::StrCat(Quote(form.unit), " dropped"));
    if (form.type == ColumnType::kDatetime) {
      note(is_first ? "day-first dates" : "month-first dates");
    } else if (draft.sightings.has_ambiguity || draft.sightings.evidence.verdict()) {
      has_point |= is_first;
      if (!is_first) note("decimal comma");
    }
  }
  if (has_point) notes.emplace_back("decimal point");
  for (const auto& [trait, names] : columns_by_trait) {
    notes.push_back(absl::StrCat(trait, " in ", QuoteList(names, 3)));
  }
  if (!markers.empty()) notes.push_back(absl::StrCat(QuoteList(markers), " read as missing"));
  for (const Draft& draft : drafts) {
    if (!draft.note.empty()) notes.push_back(draft.note);
  }
}

absl::Status CheckForSums(const Table& table) {
  // In fewer rows, one number is too often the sum of the others.
  constexpr size_t kFewestRows = 6;
  if (table.rows < kFewestRows) return absl::OkStatus();
  const Table::Column* example = nullptr;
  size_t sums = 0;
  bool has_gap = false;
  bool has_label = false;
  for (const Table::Column& column : table.columns) {
    if (column.codes.empty() && column.numbers.empty()) continue;
    if (column.IsMissingAt(table.rows - 1)) {
      has_gap = true;
    } else if (column.type != ColumnType::kNumber) {
      has_label = true;
    } else if (column.numbers.back() != 0) {
      if (!EndsInSum(column.numbers)) return absl::OkStatus();
      if (sums++ == 0) example = &column;
    }
  }
  if (sums == 0 || (sums == 1 && (has_label || !has_gap))) return absl::OkStatus();
  return TotalsError(
      table.LineOf(table.rows - 1), example->name,
      absl::StrCat(FormatNumber(example->numbers.back()), " is the sum of the rows above"));
}

}  // namespace tabserve::csv
