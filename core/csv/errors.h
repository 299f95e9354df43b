// Refusals that more than one part of the reader makes.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve::csv {

template <typename... Pieces>
absl::Status LineError(size_t line, const Pieces&... pieces) {
  return InputError("line ", line, ": ", pieces...);
}

template <typename... Pieces>
absl::Status CellError(size_t line, absl::string_view column, const Pieces&... pieces) {
  return InputError("line ", line, ", column ", Quote(column), ": ", pieces...);
}

inline constexpr char kNotUtf8[] =
    " is not UTF-8 text. Name the file's encoding with --encoding, such as Windows-1252, GBK or "
    "UTF-16.";

inline constexpr char kUnclosedQuote[] =
    "a quote opens and is not closed. End the cell with a quote, and double any quote inside it.";

inline absl::Status TotalsError(size_t line, absl::string_view column, absl::string_view sign) {
  return CellError(line, column, "the last row seems to hold totals, since ", sign,
                   ". Pass --last-row drop to leave it out, or --last-row keep if it is data.");
}

inline absl::Status TooManyColumnsError(size_t line, size_t limit) {
  return LineError(line, "the row has more than the limit of ", Counted(limit, "column"),
                   ". Raise it with --max-columns.");
}

}  // namespace tabserve::csv
