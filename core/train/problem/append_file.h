#pragma once

#include <string>

#include "absl/status/status.h"

#include "tabserve/csv/reader.h"

namespace tabserve {

// Adds the rows of another file to `table`, reading each column as the table has it. Columns that
// the table holds only by name are not looked for.
absl::Status AppendFile(const std::string& path, const csv::Options& options, Table& table);

}  // namespace tabserve
