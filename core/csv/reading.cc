#include "tabserve/csv/reading.h"

#include <new>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve::csv {

absl::Status WithScanner(const std::string& path, const Options& options, InputFile::Needs needs,
                         absl::FunctionRef<absl::Status(InputFile&, Scanner&)> read) {
  if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",") {
    return InputError("--decimal is ", Quote(options.decimal), ", but must be '.' or ','.");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<InputFile> file, InputFile::Open(path, needs));
  try {
    absl::StatusOr<Scanner> scanner = Scanner::Open(*file, options);
    return Within(DisplayName(path), scanner.ok() ? read(*file, *scanner) : scanner.status());
  } catch (const std::bad_alloc&) {
    return InputError(DisplayName(path),
                      ": the table does not fit in memory. Use fewer rows or columns.");
  }
}

}  // namespace tabserve::csv
