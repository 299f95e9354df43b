// Streams a file through a model's contract, in constant memory and on all threads.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tabserve/csv/reader.h"
#include "tabserve/runtime/contract/batch.h"
#include "tabserve/runtime/plan/block.h"

namespace tabserve {

struct ModelInput {
  std::string path;
  csv::Options options;
  // Columns to read besides the contract's. They follow those in each table.
  std::vector<csv::WantedColumn> extra_columns;
  // Like those, but left out if the file lacks them.
  std::vector<csv::WantedColumn> optional_columns;
  // Names that the file may have besides those that the contract knows.
  std::vector<std::string> tolerated_columns;
};

// Some consecutive rows of the file, checked against the contract.
struct InputPart {
  Table table;
  Batch batch;
  Workspace workspace;
};

// What is left to do for a part once its turn has come, such as printing it.
using InOrder = std::function<absl::Status()>;

// Calls `work` on parts of the file, several at once, and then what it returned, one at a time in
// the file's order. Stops at the first part whose findings refuse it, naming the lines. Returns a
// sentence on each column that had unknown, missing or out-of-range values. `cells_per_row` is the
// size of what `work` makes of a row, which bounds a part's length.
absl::StatusOr<std::vector<std::string>> StreamThroughContract(
    const Contract& contract, const ModelInput& input, size_t cells_per_row,
    absl::FunctionRef<InOrder(InputPart&)> work);

// Rows [begin, end) of `table`, each on its own line as before.
Table SliceTable(const Table& table, size_t begin, size_t end);

}  // namespace tabserve
