#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/table.h"
#include "tabserve/train/data/dataset.h"
#include "tabserve/train/learner/context.h"

namespace tabserve {
namespace spec {
class Spec;
}
class Contract;

// A table, with the part that each column plays. Datasets point into it, so it must outlive them.
struct Problem {
  // The data file's rows, then those of the holdout's file if there is one.
  Table table;
  size_t data_file_rows = 0;
  std::string sha256;
  // What the reader settled on.
  std::vector<std::string> dialect;

  Task task;
  // For every row of the table. The target is missing in rows that are not in `usable_rows`.
  RowFacts facts;
  std::vector<RowIndex> usable_rows;

  // The table's columns that a step may take, ascending.
  std::vector<int> features;
  // By the table's column.
  std::vector<bool> is_case_sensitive;
  bool ignores_extra_columns = false;

  // "line 7", or "line 7 of the holdout's file".
  std::string NameRow(size_t row) const;
};

// Reads the files that the spec names. With `pinned`, the features and their types are its columns.
absl::StatusOr<Problem> LoadProblem(const spec::Spec& spec, const Contract* pinned,
                                    Remarks& remarks);

// The position of the column that the spec's `key` names. The error offers the nearest name.
absl::StatusOr<int> FindColumn(const Table& table, absl::string_view name, absl::string_view key);

// A number for each row, equal where the column's cells are, counting from 0 in the order of the
// values. Missing cells come last.
std::vector<int32_t> RankCells(const Table::Column& column);

}  // namespace tabserve
