// Numbers as people write them: 1,234.5 and 1.234,5, −3, $12 and 12 %.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace tabserve::csv {

struct Numeral {
  // As written: 12% is 12.
  double value = 0;
  // A currency or percent sign, or empty. It points to static text.
  absl::string_view unit;
  bool is_integer = false;
  // An integer such as 007.
  bool has_leading_zero = false;

  // An integer that a double cannot tell from the next one.
  bool is_too_long() const { return is_integer && (value >= 0x1p53 || value <= -0x1p53); }
  // Zero is the same in every unit, and is often written without one.
  bool IsIn(absl::string_view other_unit) const { return unit == other_unit || value == 0; }
};

// The finite number that `text` spells if the decimal mark is `decimal`.
std::optional<Numeral> ReadNumeral(absl::string_view text, char decimal);

}  // namespace tabserve::csv
