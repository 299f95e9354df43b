#include "tabserve/train/automatic/columns.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "re2/re2.h"

namespace tabserve {
namespace {

// Fewer values than this can all differ by chance.
constexpr size_t kFewestIdCells = 20;

bool IsConstant(const Table::Column& column, std::span<const RowIndex> rows) {
  const RowIndex first = rows.front();
  return std::ranges::all_of(rows, [&](RowIndex row) {
    if (column.is_coded()) return column.codes[row] == column.codes[first];
    return column.numbers[row] == column.numbers[first] ||
           (column.IsMissingAt(row) && column.IsMissingAt(first));
  });
}

// As in "id", "customer_id" and "CustomerID", but not "paid".
bool IsNamedId(const std::string& name) {
  static const LazyRE2 kPattern = {R"((^|[^A-Za-z])(?i:id|uuid|guid)$|[a-z]I[dD]$)"};
  return RE2::PartialMatch(name, *kPattern);
}

// Whether nearly every row has a value of its own. Rows that were copied whole repeat their ids.
template <typename Cell>
bool AreMostlyDistinct(const Buffer<Cell>& cells, std::span<const RowIndex> rows,
                       size_t most_repeats) {
  absl::flat_hash_set<Cell> seen;
  size_t repeats = 0;
  for (const RowIndex row : rows) {
    repeats += IsMissing(cells[row]) || !seen.insert(cells[row]).second;
    if (repeats > most_repeats) return false;
  }
  return true;
}

// Whole numbers that never repeat are a measurement if they are so spread out that chance would
// not repeat one either.
bool IsCounter(const Table::Column& column, std::span<const RowIndex> rows) {
  const auto number_at = [&](RowIndex row) { return column.numbers[row]; };
  if (!std::ranges::all_of(rows, [](double x) { return x == std::trunc(x); }, number_at))
    return false;
  if (IsNamedId(column.name)) return AreMostlyDistinct(column.numbers, rows, rows.size() / 20);
  const auto [least, most] = std::ranges::minmax(rows, {}, number_at);
  const auto count = static_cast<double>(rows.size());
  const double repeats_by_chance = count * count / (2 * (number_at(most) - number_at(least) + 1));
  return repeats_by_chance >= 10 && AreMostlyDistinct(column.numbers, rows, 0);
}

}  // namespace

ColumnUse JudgeColumn(const Table::Column& column, std::span<const RowIndex> rows) {
  if (IsConstant(column, rows)) return ColumnUse::kConstant;
  if (rows.size() < kFewestIdCells) return ColumnUse::kFeature;
  const bool is_id = column.is_coded()
                         ? AreMostlyDistinct(column.codes, rows, rows.size() / 20)
                         : column.type == ColumnType::kNumber && IsCounter(column, rows);
  return is_id ? ColumnUse::kId : ColumnUse::kFeature;
}

}  // namespace tabserve
