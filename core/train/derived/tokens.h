#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tabserve {

// One piece of a formula.
struct Token {
  enum Kind {
    kNumber,
    // A column, a function, or `and`, `or` and `not`.
    kWord,
    // In backticks, so always a column.
    kQuotedName,
    // In single or double quotes.
    kText,
    kSymbol,
    kEnd,
  };

  Kind kind;
  // Without its quotes.
  std::string text;
  // In the formula, in bytes.
  size_t offset;

  bool Is(absl::string_view spelling) const {
    return (kind == kSymbol || kind == kWord) && text == spelling;
  }
};

// The last token is kEnd.
absl::StatusOr<std::vector<Token>> Tokenize(absl::string_view formula);

// The error for a fault at that byte of the formula.
absl::Status FormulaError(absl::string_view formula, size_t offset, absl::string_view problem);

}  // namespace tabserve
