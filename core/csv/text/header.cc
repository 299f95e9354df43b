#include "tabserve/csv/text/header.h"

#include <algorithm>
#include <span>

#include "tabserve/base/text.h"
#include "tabserve/csv/columns/markers.h"
#include "tabserve/csv/columns/numeral.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve::csv {
namespace {

using Row = Sample::Row;

bool IsQuantity(absl::string_view cell) {
  return ReadNumeral(cell, '.') || ReadNumeral(cell, ',') || ParseDatetime(cell, kDayFirst) ||
         ParseDatetime(cell, kMonthFirst);
}

bool IsGap(absl::string_view cell) {
  return cell.empty() || IsUsualMarker(cell, ColumnType::kNumber);
}

// What a row holds in the columns that have numbers or dates below it.
struct Contrast {
  size_t words = 0;
  std::vector<absl::string_view> quantities;
};

Contrast ContrastOf(const Sample& sample, size_t row) {
  const auto below = std::span(sample.rows).subspan(row + 1);
  Contrast contrast;
  for (size_t column = 0; column < sample.rows[row].cells.size(); ++column) {
    const std::string& cell = sample.rows[row].cells[column];
    if (IsGap(cell)) continue;
    int lead = 0;
    for (const Row& other : below.first(std::min<size_t>(below.size(), 5))) {
      if (!IsGap(other.At(column))) lead += IsQuantity(other.At(column)) ? 1 : -1;
    }
    if (!IsQuantity(cell)) {
      contrast.words += lead > 0;
    } else if (lead >= 0) {
      contrast.quantities.push_back(cell);
    }
  }
  return contrast;
}

bool LooksLikeHeader(const Sample& sample, size_t row) {
  const Contrast contrast = ContrastOf(sample, row);
  return contrast.words > 0 && contrast.quantities.empty();
}

// 0, 1, 2... as pandas names columns, or a run of years.
bool AreCountedNames(std::span<const absl::string_view> cells) {
  const double first = ParseNumber(cells[0]).value_or(-1);
  if (first == 0 ? cells.size() < 3 : cells.size() < 2 || first < 1900 || first > 2100)
    return false;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != FormatNumber(first + static_cast<double>(i))) return false;
  }
  return true;
}

// How many of the row's cells come again in their columns.
size_t CountRecurring(const Sample& sample, size_t row) {
  const std::vector<std::string>& cells = sample.rows[row].cells;
  size_t count = 0;
  for (size_t column = 0; column < cells.size(); ++column) {
    const auto repeats = [&](const Row& other) {
      return other.At(column) == cells[column] && other.cells != cells;
    };
    count += !cells[column].empty() &&
             std::ranges::any_of(std::span(sample.rows).subspan(row + 1), repeats);
  }
  return count;
}

}  // namespace

size_t FindFirstTableRow(const Sample& sample, bool has_header) {
  const std::vector<Row>& rows = sample.rows;
  size_t full = 1;
  for (const Row& row : rows) {
    if (row.width == sample.width) full = std::max(full, row.filled);
  }
  // A header may leave one column unnamed.
  const auto is_sparse = [&](const Row& row) { return row.width < full || row.filled + 1 < full; };
  const auto is_title = [&](const Row& row) {
    return row.filled == 1 && full > (row.cells.size() == 1 ? 1 : 2);
  };
  const auto is_plain_comment = [&](const Row& row) {
    return row.is_comment() && (row.width != sample.width || is_title(row));
  };

  size_t first = 0;
  while (first + 1 < rows.size() &&
         (is_plain_comment(rows[first]) || (has_header && is_title(rows[first])))) {
    ++first;
  }
  if (!has_header) return first;

  // Lines that could be a header themselves are passed over only for a convincing one.
  size_t later = first;
  while (later + 1 < rows.size() && (rows[later].is_comment() || is_sparse(rows[later]) ||
                                     (later == first && rows[later + 1].follows_empty_row))) {
    ++later;
  }
  if (later == first) return first;
  const bool are_comments = std::all_of(&rows[first], &rows[later], [](const Row& row) {
    return row.cells[0].starts_with("# ") && row.width == 1;
  });
  return are_comments || LooksLikeHeader(sample, later) ? later : first;
}

bool LooksLikeData(const Sample& sample, size_t row) {
  const Contrast contrast = ContrastOf(sample, row);
  if (contrast.words > 0) return false;
  if (!contrast.quantities.empty()) return !AreCountedNames(contrast.quantities);
  return sample.rows[row].filled > 2 && 2 * CountRecurring(sample, row) > sample.rows[row].filled;
}

}  // namespace tabserve::csv
