// Dates and times as text. A datetime is a double: seconds since 1970, UTC.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace tabserve {

// The formats that say how to read 01/02/2024. They fix the order alone: dots or dashes may stand
// for the slashes, the year may have two digits (1969 to 2068), and a time may follow.
inline constexpr char kDayFirst[] = "%d/%m/%Y";
inline constexpr char kMonthFirst[] = "%m/%d/%Y";

// Reads ISO 8601 and the other forms that have one meaning, such as 2024/01/31 and 31 Jan 2024, and
// `format` (a Table::Column's datetime_format) if that is not empty. An offset is converted to UTC,
// and a text without one is taken as UTC.
std::optional<double> ParseDatetime(absl::string_view text, absl::string_view format);

// ISO 8601: the date alone at midnight, and otherwise the time too, to the microsecond or, if that
// would not read back exactly, the nanosecond.
std::string FormatDatetime(double seconds);

}  // namespace tabserve
