// Dates and times as text. A datetime is a double: seconds since 1970, UTC.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace tabserve {

// Reads ISO 8601, or `format` (a Table::Column's datetime_format) if that is not empty. An offset
// is converted to UTC, and a text without one is taken as UTC.
std::optional<double> ParseDatetime(absl::string_view text, absl::string_view format);

// ISO 8601: the date alone at midnight, and otherwise the time too.
std::string FormatDatetime(double seconds);

}  // namespace tabserve
