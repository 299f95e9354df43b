#include "tabserve/csv/text/rows.h"

#include <algorithm>

#include "absl/strings/strip.h"

#include "tabserve/csv/errors.h"

namespace tabserve::csv {
namespace {

// Offsets are 32 bits wide, and an unfinished row is held whole.
size_t MostRowBytes(const Options& options) {
  return std::clamp<size_t>(options.max_cell_bytes, 16 << 20, 256 << 20) * 4;
}

bool IsTotalsLabel(absl::string_view cell) {
  constexpr absl::string_view kLabels[] = {
      "total",  "totals", "grand total", "sum",   "subtotal", "summe", "gesamt", "totale",
      "totaal", "summa",  "итого",       "всего", "合计",     "总计",  "合計",   "합계"};
  const std::string folded = FoldCase(absl::StripSuffix(cell, ":"));
  return std::ranges::find(kLabels, folded) != std::end(kLabels);
}

// Whether a row that starts so surely holds something.
bool StartsWithValue(const char* row, char delimiter) {
  const char letter = row[row[0] == '"'];
  return letter > '"' && letter <= '~' && letter != delimiter;
}

}  // namespace

absl::string_view RowCutter::TextOf(const Rows& rows, Row row, size_t column) {
  return CellText(rows.splits.Cell(rows.text, row.before + 1 + column), scratch_);
}

size_t RowCutter::NextFilled(const Rows& rows, Row row, size_t column) {
  while (column < row.width() && TextOf(rows, row, column).empty()) ++column;
  return std::min(column, row.width());
}

const std::string& RowCutter::NameAt(const Rows& rows, Row row, size_t offset) const {
  const auto first = rows.splits.cell_ends.begin() + static_cast<ptrdiff_t>(row.before + 1);
  const size_t column = std::lower_bound(first, rows.splits.cell_ends.end(), offset) - first;
  return layout_.names[std::min(column, layout_.names.size() - 1)];
}

absl::Status RowCutter::CheckCellSizes(const Rows& rows, Row row) const {
  for (size_t cell = row.before + 1; cell <= row.last; ++cell) {
    if (rows.splits.Cell(rows.text, cell).size() <= options_.max_cell_bytes) continue;
    return CellError(row.line, NameAt(rows, row, rows.splits.cell_ends[cell]),
                     "the cell is longer than the limit of ", options_.max_cell_bytes,
                     " bytes. Raise it with --max-cell-bytes.");
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> RowCutter::Examine(const Rows& rows, Row row) {
  const size_t columns = layout_.names.size();
  const uint32_t begin = rows.splits.cell_ends[row.before] + 1;
  const absl::string_view text(rows.text + begin, rows.splits.cell_ends[row.last] - begin);
  // In a table of one column, "" is how a missing value is told from an empty line.
  if (NextFilled(rows, row, 0) == row.width()) return columns == 1 && text == "\"\"";
  if (text.size() > options_.max_cell_bytes) RETURN_IF_ERROR(CheckCellSizes(rows, row));
  if (text == layout_.header_text) {
    return LineError(row.line,
                     "the header is repeated here, as when files are joined. Delete "
                     "the line, or pass --header if it is data.");
  }
  if (row.width() < columns) {
    return LineError(row.line, "the row has too few cells: ", row.width(), " where the table has ",
                     Counted(columns, "column"), ", so it ends before column ",
                     Quote(layout_.names[row.width()]), ". Complete or delete ", Quote(text),
                     ", or name the right separator with --delimiter.");
  }
  if (row.width() > layout_.most_cells || NextFilled(rows, row, columns) < row.width()) {
    return LineError(row.line, "the row has too many cells: ", row.width(), " where the table has ",
                     Counted(columns, "column"), ", the last being ", Quote(layout_.names.back()),
                     ". Put quotes around a cell that holds the separator, or name the right one "
                     "with --delimiter.");
  }
  return true;
}

absl::Status RowCutter::CheckUnfinished(const Rows& rows, Row row, size_t text_size,
                                        bool is_last) const {
  const std::string& name = NameAt(rows, row, text_size);
  const bool is_long = text_size - (rows.splits.cell_ends.back() + 1u) > options_.max_cell_bytes;
  if (rows.splits.ends_in_quotes && is_last) return CellError(row.line, name, kUnclosedQuote);
  if (is_long) {
    return CellError(row.line, name,
                     rows.splits.ends_in_quotes ? "a quote opens and is not closed within"
                                                : "the cell is longer than",
                     " the limit of ", options_.max_cell_bytes,
                     " bytes. Mend the cell, or raise the limit with --max-cell-bytes.");
  }
  if (row.width() > options_.max_columns + kMostEmptyCells) {
    return TooManyColumnsError(row.line, options_.max_columns);
  }
  if (text_size - (rows.splits.cell_ends[row.before] + 1u) > MostRowBytes(options_)) {
    return LineError(row.line, "the row is longer than the limit of ", MostRowBytes(options_),
                     " bytes, which grows with --max-cell-bytes.");
  }
  return CheckCellSizes(rows, row);
}

absl::Status RowCutter::CheckForTotals(const Rows& rows, Row row) {
  const size_t labelled = NextFilled(rows, row, 0);
  if (labelled >= layout_.names.size()) return absl::OkStatus();
  const std::string label(TextOf(rows, row, labelled));
  if (!IsTotalsLabel(label)) return absl::OkStatus();
  // A label that other rows have too is one of the column's values.
  const Cells cells = rows.Column(labelled);
  for (size_t other = 0; other + 1 < cells.size(); ++other) {
    if (CellText(cells[other], scratch_) == label) return absl::OkStatus();
  }
  return TotalsError(row.line, layout_.names[labelled], absl::StrCat("it says ", Quote(label)));
}

absl::StatusOr<std::pair<RowCutter::Row, RowCutter::Row>> RowCutter::ListRows(Rows& rows) {
  const Splits& splits = rows.splits;
  rows.starts.resize(splits.row_ends.size());
  rows.lines.line_runs.clear();
  const size_t columns = layout_.names.size();
  auto quoted_break = splits.quoted_breaks.begin();
  size_t count = 0;
  Row row{.before = 0, .last = 0, .line = line_};
  Row kept = row;
  for (const uint32_t last : splits.row_ends) {
    row.last = last;
    const uint32_t begin = splits.cell_ends[row.before] + 1;
    const uint32_t end = splits.cell_ends[last];
    size_t next_line = row.line + EndsLine(rows.text + end);
    if (quoted_break != splits.quoted_breaks.end() && *quoted_break < end) {
      // A quote that was left open runs on to the next cell's opening quote.
      const auto early = std::ranges::lower_bound(splits.early_closings, *quoted_break);
      if (early != splits.early_closings.end() && *early < end) {
        return CellError(row.line, NameAt(rows, row, *early), kUnclosedQuote);
      }
      for (; quoted_break != splits.quoted_breaks.end() && *quoted_break < end; ++quoted_break) {
        next_line += EndsLine(rows.text + *quoted_break);
      }
    }
    bool is_kept = begin != end;
    if (is_kept && (row.width() != columns || end - begin > options_.max_cell_bytes ||
                    !StartsWithValue(rows.text + begin, layout_.delimiter) ||
                    absl::string_view(rows.text + begin, end - begin) == layout_.header_text)) {
      ASSIGN_OR_RETURN(is_kept, Examine(rows, row));
    }
    if (is_kept) {
      if (count == 0 || row.line != kept.line + 1)
        rows.lines.line_runs.push_back({count, row.line});
      rows.starts[count++] = row.before;
      kept = row;
    }
    row.line = row.before == 0 ? resuming_line_.value_or(next_line) : next_line;
    row.before = last;
  }
  rows.starts.resize(count);
  row.last = splits.cell_ends.size() - 1;
  return std::pair(kept, row);
}

absl::Status RowCutter::Cut(absl::string_view text, bool is_last, Rows& rows,
                            Buffer<char>& carried) {
  // Whether a CR ends a line depends on the byte after it.
  const absl::string_view certain = is_last ? text : absl::StripSuffix(text, "\r");
  Split(certain, layout_.delimiter, rows.splits);
  rows.text = text.data();
  ASSIGN_OR_RETURN(const auto ends, ListRows(rows));
  const auto [last, unfinished] = ends;
  RETURN_IF_ERROR(CheckUnfinished(rows, unfinished, certain.size(), is_last));
  if (is_last && !options_.keep_last_row && rows.size() > 0 && rows_so_far_ + rows.size() > 1) {
    RETURN_IF_ERROR(CheckForTotals(rows, last));
  }

  const auto after = [&](size_t entry) {
    return text.begin() + (rows.splits.cell_ends[entry] + 1u);
  };
  carried.clear();
  line_ = unfinished.line;
  resuming_line_.reset();
  if (rows.size() > 0 && !(is_last && options_.keep_last_row.value_or(true))) {
    rows.starts.pop_back();
    if (rows.lines.line_runs.back().row == rows.size()) rows.lines.line_runs.pop_back();
    carried.assign(after(last.before), after(last.last));
    resuming_line_ = std::exchange(line_, last.line);
  }
  carried.insert(carried.end(), after(unfinished.before), text.end());
  rows.lines.rows = rows.size();
  rows_so_far_ += rows.size();
  return absl::OkStatus();
}

}  // namespace tabserve::csv
