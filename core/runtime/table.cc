#include "tabserve/runtime/table.h"

#include <algorithm>

namespace tabserve {

const Table::Column* Table::Find(absl::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

std::vector<std::string> Table::ColumnNames() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

size_t Table::LineOf(size_t row) const {
  // The reader asks about the end of the table as it grows.
  const bool is_in_last = !line_runs.empty() && row >= line_runs.back().row;
  const auto next =
      is_in_last ? line_runs.end() : std::ranges::upper_bound(line_runs, row, {}, &LineRun::row);
  const LineRun run = next == line_runs.begin() ? LineRun{.row = 0, .line = 2} : *(next - 1);
  return run.line + (row - run.row);
}

}  // namespace tabserve
