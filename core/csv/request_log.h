// Reads the server's request log back, so that its rows can be predicted again.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/csv/reader.h"

namespace tabserve::csv {

inline bool IsRequestLog(const std::string& path) { return path.ends_with(".jsonl"); }

// ReadBlocks, for a file whose lines are JSON objects with the cells under "row". The header is the
// first line's columns. A line's other keys, such as "id" and "prediction", may be wanted too.
absl::Status ReadRequestLog(
    const std::string& path,
    absl::FunctionRef<absl::StatusOr<std::vector<WantedColumn>>(std::span<const std::string>)>
        choose,
    absl::FunctionRef<absl::Status(const Table&)> take);

}  // namespace tabserve::csv
