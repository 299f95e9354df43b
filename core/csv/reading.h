#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "tabserve/csv/reader.h"
#include "tabserve/csv/text/file.h"
#include "tabserve/csv/text/scanner.h"

namespace tabserve::csv {

// Opens a file and runs `read` on it. Errors come back with the file's name before them, and
// running out of memory is one of them.
absl::Status WithScanner(const std::string& path, const Options& options, InputFile::Needs needs,
                         absl::FunctionRef<absl::Status(InputFile&, Scanner&)> read);

}  // namespace tabserve::csv
