// How a cell is held, in tables and in the blocks that pass through a pipeline.
#pragma once

#include <cstdint>
#include <limits>

#include "absl/strings/string_view.h"

namespace tabserve {

enum class ColumnType : uint8_t {
  kNumber,    // A double.
  kCategory,  // A Code.
  kText,      // Free text, with no list of known values.
  kDatetime,  // A double: seconds since 1970, UTC.
};

// "number", "category", "text" or "datetime".
absl::string_view ColumnTypeName(ColumnType type);

inline constexpr double kMissingNumber = std::numeric_limits<double>::quiet_NaN();

// A position in a list of values, or one of the negative constants below.
using Code = int32_t;
inline constexpr Code kMissingCode = -1;
// A value that the training rows did not have. Imputers leave it as it is.
inline constexpr Code kUnknownCode = -2;
// In a group of indicators: all of them are 0.
inline constexpr Code kNoIndicator = -1;

inline bool IsMissing(double number) { return number != number; }
inline bool IsMissing(Code code) { return code == kMissingCode; }
inline bool IsMissing(absl::string_view text) { return text.empty(); }

}  // namespace tabserve
