#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/base/buffer.h"
#include "tabserve/csv/reader.h"
#include "tabserve/csv/text/layout.h"
#include "tabserve/csv/text/split.h"
#include "tabserve/runtime/table.h"

namespace tabserve::csv {

// One column of some rows, as it is written. kPadding bytes can be read after each cell.
class Cells {
 public:
  Cells(const char* text, const uint32_t* ends, const uint32_t* row_starts, size_t size)
      : text_(text), ends_(ends), row_starts_(row_starts), size_(size) {}

  size_t size() const { return size_; }
  absl::string_view operator[](size_t row) const {
    const uint32_t* bounds = ends_ + row_starts_[row];
    const uint32_t begin = bounds[0] + 1;
    return {text_ + begin, bounds[1] - begin};
  }
  Cells First(size_t count) const { return {text_, ends_, row_starts_, std::min(count, size_)}; }

 private:
  const char* text_;
  const uint32_t* ends_;
  const uint32_t* row_starts_;
  size_t size_;
};

// The rows in a stretch of text, without the empty ones. Each has all the layout's columns.
struct Rows {
  const char* text = nullptr;
  Splits splits;
  // For each row, the entry of splits.cell_ends before its first cell.
  Buffer<uint32_t> starts;
  // Only its rows and line_runs are set.
  Table lines;
  // The share of the file that had been read with these rows; 0 if that is not known.
  double progress = 0;

  size_t size() const { return starts.size(); }
  Cells Column(size_t column) const {
    return {text, splits.cell_ends.data() + column, starts.data(), size()};
  }
};

// Cuts a file's text into rows, a stretch at a time, and refuses those of the wrong shape.
class RowCutter {
 public:
  // Both must outlive the cutter.
  RowCutter(const Layout& layout, const Options& options)
      : layout_(layout), options_(options), line_(layout.body_line) {}

  // Sets `carried` to what the next text must start with: an unfinished row, and before it the last
  // whole one, since only the end of the file shows whether that is the place for totals. `text` is
  // padded as for Split, and the last one ends in a line break.
  absl::Status Cut(absl::string_view text, bool is_last, Rows& rows, Buffer<char>& carried);

 private:
  struct Row {
    // Entries of splits.cell_ends: the one before the first cell, and the last cell's.
    size_t before;
    size_t last;
    size_t line;

    size_t width() const { return last - before; }
  };

  absl::string_view TextOf(const Rows& rows, Row row, size_t column);
  // The first column from `column` on that holds anything, or the row's width.
  size_t NextFilled(const Rows& rows, Row row, size_t column);
  // The column in which the byte at `offset` lies.
  const std::string& NameAt(const Rows& rows, Row row, size_t offset) const;

  // Lists the whole rows that hold anything. Returns the last of those, and the unfinished row.
  absl::StatusOr<std::pair<Row, Row>> ListRows(Rows& rows);
  // Whether the row holds anything. For rows that a glance cannot vouch for.
  absl::StatusOr<bool> Examine(const Rows& rows, Row row);
  absl::Status CheckCellSizes(const Rows& rows, Row row) const;
  absl::Status CheckUnfinished(const Rows& rows, Row row, size_t text_size, bool is_last) const;
  absl::Status CheckForTotals(const Rows& rows, Row row);

  const Layout& layout_;
  const Options& options_;
  // Of the next text's first byte.
  size_t line_;
  // Of the text after the carried whole row, if there is one.
  std::optional<size_t> resuming_line_;
  size_t rows_so_far_ = 0;
  std::string scratch_;
};

}  // namespace tabserve::csv
