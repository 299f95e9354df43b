#include "tabserve/train/automatic/columns.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "tabserve/train/automatic/names.h"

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

// Whole numbers that never repeat are a measurement if they count time, if they start far from 0
// under a name that suggests no numbering, or if they are so spread out that chance would not
// repeat one either.
bool NumbersTheRows(const Table::Column& column, std::span<const RowIndex> rows) {
  const auto number_at = [&](RowIndex row) { return column.numbers[row]; };
  const auto is_named = [&](NameHint hint) { return NameSuggests(column.name, hint); };
  if (!std::ranges::all_of(rows, [](double x) { return x == std::trunc(x); }, number_at))
    return false;
  if (is_named(NameHint::kId)) return AreMostlyDistinct(column.numbers, rows, rows.size() / 20);
  if (is_named(NameHint::kPeriod) || is_named(NameHint::kStamp)) return false;

  const auto [least, most] = std::ranges::minmax(rows, {}, number_at);
  const double start = number_at(least);
  const double range = number_at(most) - start + 1;
  // The first rows may have been held out.
  const bool starts_near_zero = start >= 0 && start <= range / 2;
  if (!starts_near_zero && !is_named(NameHint::kEntity) && !is_named(NameHint::kSerial))
    return false;
  const auto count = static_cast<double>(rows.size());
  const double repeats_by_chance = count * count / (2 * range);
  return repeats_by_chance >= 10 && AreMostlyDistinct(column.numbers, rows, 0);
}

}  // namespace

ColumnUse JudgeColumn(const Table::Column& column, std::span<const RowIndex> rows) {
  if (IsConstant(column, rows)) return ColumnUse::kConstant;
  if (rows.size() < kFewestIdCells) return ColumnUse::kFeature;
  const bool is_id = column.is_coded()
                         ? AreMostlyDistinct(column.codes, rows, rows.size() / 20)
                         : column.type == ColumnType::kNumber && NumbersTheRows(column, rows);
  return is_id ? ColumnUse::kId : ColumnUse::kFeature;
}

}  // namespace tabserve
