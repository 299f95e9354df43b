#include "tabserve/csv/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tabserve/csv/columns/units.h"
#include "tabserve/csv/errors.h"

namespace tabserve::csv {
namespace {

// A spreadsheet rounds the total that it shows.
constexpr double kRounding = 1e-5;

std::string SumOfRowsAbove(double sum) {
  return absl::StrCat(FormatNumber(sum), " is the sum of the rows above");
}

absl::Status SumError(const Table& table, const Table::Column& column) {
  return TotalsError(table.LineOf(table.rows - 1), column.name,
                     SumOfRowsAbove(column.numbers.back()));
}

bool EndsInSum(std::span<const double> numbers) {
  const double last = numbers.back();
  double sum = 0;
  for (const double number : numbers.first(numbers.size() - 1)) {
    // With one 1 among 0s, a last 1 is the sum by chance.
    if (number == last) return false;
    if (!IsMissing(number)) sum += number;
  }
  return std::abs(sum - last) <= kRounding * std::abs(last);
}

// Whether the number in `row` adds up so many positive ones above it that chance is no explanation.
bool IsSurelyASum(std::span<const double> numbers, size_t row) {
  constexpr size_t kFewestTerms = 10;
  // In a series that doubles, each number is the sum of those above, and half of it is the last.
  constexpr double kLargestShare = 0.45;
  const double total = numbers[row];
  if (!(total > 0)) return false;
  double sum = 0;
  size_t terms = 0;
  for (const double number : numbers.first(row)) {
    if (number < 0 || number > kLargestShare * total || sum > 2 * total) return false;
    if (IsMissing(number) || number == 0) continue;
    sum += number;
    ++terms;
  }
  return terms >= kFewestTerms && std::abs(sum - total) <= kRounding * total;
}

// Finds totals that stand beside averages, or above a footer.
absl::Status CheckForLoneSums(const Table& table) {
  constexpr size_t kFooterRows = 5;
  for (const Table::Column& column : table.columns) {
    if (column.type != ColumnType::kNumber) continue;
    for (size_t row = table.rows - kFooterRows; row < table.rows; ++row) {
      if (!IsSurelyASum(column.numbers, row)) continue;
      if (row + 1 == table.rows) return SumError(table, column);
      return CellError(table.LineOf(row), column.name, "the row seems to hold totals, since ",
                       SumOfRowsAbove(column.numbers[row]),
                       ". Delete it and the rows below, or pass --last-row keep if they are data.");
    }
  }
  return absl::OkStatus();
}

std::string UnitDropped(absl::string_view unit) {
  return absl::StrCat(Quote(unit), " dropped", IsPercent(unit) ? " (12% is 12)" : "");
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
    if (!form.unit.empty()) note(UnitDropped(form.unit));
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
  RETURN_IF_ERROR(CheckForLoneSums(table));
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
  return SumError(table, *example);
}

}  // namespace tabserve::csv
