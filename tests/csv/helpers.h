#pragma once

#include <string>
#include <vector>

#include "tabserve/csv/reader.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {

using Texts = std::vector<std::string>;

absl::StatusOr<csv::LoadedTable> Load(const std::string& contents, const csv::Options& options = {},
                                      const csv::TypeHints& hints = {});

// "name:type", then each cell as text. A gap is empty.
Texts Shown(const Table::Column& column);
std::vector<Texts> Shown(const Table& table);

// These two throw if the reader refuses.
std::vector<Texts> ShownTable(const std::string& contents, const csv::Options& options = {},
                              const csv::TypeHints& hints = {});
Texts ShownFirstColumn(const std::string& contents, const csv::Options& options = {},
                       const csv::TypeHints& hints = {});

// The wanted columns of all blocks, joined.
absl::StatusOr<std::vector<Texts>> ShownBlocks(const std::string& contents,
                                               const std::vector<csv::WantedColumn>& wanted,
                                               const csv::Options& options = {});

// A table whose first column, `x`, has these cells.
std::string ColumnOf(const Texts& cells, char delimiter = ',');

std::string Repeated(const std::string& text, size_t count);
std::string Gzipped(const std::string& text);

}  // namespace tabserve::testing
