#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/cells.h"

namespace tabserve {

// Typed columns as a file gave them, before any contract has been applied.
struct Table {
  struct Column {
    std::string name;
    ColumnType type = ColumnType::kNumber;
    // kNumber and kDatetime.
    Buffer<double> numbers;
    // kCategory and kText: positions in `dictionary`, or kMissingCode.
    Buffer<Code> codes;
    // The distinct texts in order of first appearance. It spans the whole file, so nothing may be
    // learned from it: a vocabulary comes from the rows being fitted.
    std::vector<std::string> dictionary;
    // The texts that were read as missing values in this column.
    std::vector<std::string> missing_markers;
    // kDatetime: the form of the file's dates, for ParseDatetime.
    std::string datetime_format;
    // kNumber: the currency or percent sign that was dropped from the cells, and their mark.
    std::string unit;
    bool has_decimal_comma = false;

    bool is_coded() const { return type == ColumnType::kCategory || type == ColumnType::kText; }
    bool IsMissingAt(size_t row) const {
      return is_coded() ? IsMissing(codes[row]) : IsMissing(numbers[row]);
    }
  };

  // From `row` on, rows stand on consecutive lines of the file, starting at `line`.
  struct LineRun {
    size_t row;
    size_t line;
  };

  std::vector<Column> columns;
  size_t rows = 0;
  // Ascending.
  std::vector<LineRun> line_runs;

  // Null if no column has this name.
  const Column* Find(absl::string_view name) const;
  std::vector<std::string> ColumnNames() const;
  // The line of the file on which the row starts, from 1.
  size_t LineOf(size_t row) const;
};

}  // namespace tabserve
