// Delimited text files to tables. A file that could be read in two ways is refused, with the line,
// the column, the cause and the option that settles it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/runtime/table.h"

namespace tabserve::csv {

// What the user said about a file. Whatever is left empty is detected.
struct Options {
  // One character, or "tab".
  std::string delimiter;
  // "." or ",".
  std::string decimal;
  std::string encoding = "UTF-8";
  bool no_header = false;
  // The first row holds the names, even if it looks like data.
  bool header = false;
  // More texts that stand for a missing value. A usual marker may be a real value among categories,
  // so if one is listed here, or the empty text is, only those listed count there.
  std::vector<std::string> missing;
  std::optional<bool> day_first;
  // Left empty, a last row that looks like totals is refused.
  std::optional<bool> keep_last_row;

  size_t max_columns = 10'000;
  size_t max_cell_bytes = 1 << 20;
  // Of the table in memory. 0 means half of the memory that the process may use.
  size_t max_table_bytes = 0;
};

struct TypeHints {
  // Columns whose type is not to be inferred.
  std::map<std::string, ColumnType> types;
  // Columns that will not be used. They are in the table by name, as text with no cells, and
  // nothing in them is refused. Names that the file does not have are ignored, in both lists.
  std::vector<std::string> skipped;
  // Whether to work out LoadedTable::sha256.
  bool checksum = true;
};

struct LoadedTable {
  Table table;
  // Of the file's bytes, in hexadecimal.
  std::string sha256;
  // What the reader settled on, for the summary: "separator ';'", "decimal comma" and the like.
  std::vector<std::string> dialect;
};

// Reads a whole file, or standard input for "-", on all threads, and infers the columns' types.
// A column of true and false is a category, and none is inferred to be text. An unnamed index
// column is left out. Errors name the file.
absl::StatusOr<LoadedTable> ReadTable(const std::string& path, const Options& options,
                                      const TypeHints& hints = {});

// How the training file wrote a column of numbers. Cells that may be on another scale are refused.
struct TrainedNumbers {
  // As in Table::Column.
  std::string unit;
  bool has_decimal_comma = false;
  // The greatest absolute value.
  double largest = 0;
};

// A column that the caller wants, typed by a contract.
struct WantedColumn {
  std::string name;
  ColumnType type = ColumnType::kText;
  // As in Table::Column. In a coded column they are left as text for the contract to judge.
  std::vector<std::string> missing_markers;
  std::string datetime_format;
  // kCategory with no `missing_markers`, such as a target: the known values. If they are given, a
  // usual missing marker that is not one of them is read as missing.
  std::shared_ptr<const std::vector<std::string>> categories;
  std::optional<TrainedNumbers> trained;
};

// Reads a file in blocks of bounded size, in constant memory, inferring no types.
//
// `choose` gets the header's names and returns the columns to read. These match the header exactly
// or, failing that, in another case or Unicode form; one that is absent is refused with the nearest
// name. A column may be wanted twice, in two types. `take` gets each block in the file's order, on
// one thread at a time, with the wanted columns in their order and under their names. No block
// is empty. Errors name the file, also those of `choose` and `take`.
absl::Status ReadBlocks(
    const std::string& path, const Options& options,
    absl::FunctionRef<absl::StatusOr<std::vector<WantedColumn>>(std::span<const std::string>)>
        choose,
    absl::FunctionRef<absl::Status(const Table&)> take);

}  // namespace tabserve::csv
