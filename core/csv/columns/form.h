#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/runtime/cells.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve::csv {

// Numbers and dates can each be written in two conventions, and some cells fit both.
enum Convention : uint8_t {
  kPointOrDayFirst = 0,
  kCommaOrMonthFirst = 1,
};

inline Convention Other(Convention convention) { return static_cast<Convention>(1 - convention); }
inline char DecimalMark(Convention convention) {
  return convention == kPointOrDayFirst ? '.' : ',';
}
inline const char* DateFormat(std::optional<Convention> convention) {
  return !convention ? "" : *convention == kPointOrDayFirst ? kDayFirst : kMonthFirst;
}

// Which conventions some cells have proved, by fitting one and not the other.
struct Evidence {
  bool proves[2] = {false, false};

  void Add(const Evidence& other) {
    for (const int i : {0, 1}) proves[i] |= other.proves[i];
  }
  bool is_mixed() const { return proves[0] && proves[1]; }
  std::optional<Convention> verdict() const {
    if (proves[0] == proves[1]) return std::nullopt;
    return proves[0] ? kPointOrDayFirst : kCommaOrMonthFirst;
  }
};

// How a column's numbers or dates are written.
struct Form {
  ColumnType type = ColumnType::kNumber;
  // Dates that have one meaning need none.
  std::optional<Convention> convention = kPointOrDayFirst;
  // A Numeral's unit.
  absl::string_view unit;
  // Whether 007 and twenty digits are numbers, as they are if the column's type was stated.
  bool takes_codes = false;
};

// What reading cells in a Form showed.
struct Sightings {
  // Some cell does not fit the form.
  bool has_misfit = false;
  // Some number fits the other convention too, with another value.
  bool has_ambiguity = false;
  // One of those is like 1,234 rather than 1.234.
  bool has_ambiguous_comma = false;
  Evidence evidence;
  std::vector<std::string> markers;
};

}  // namespace tabserve::csv
