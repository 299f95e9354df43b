#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/plan/schema.h"
#include "tabserve/v1/fitted/derived.pb.h"

namespace tabserve {

// Of brackets, calls and prefix operators.
inline constexpr int kMostFormulaDepth = 32;

struct Formula {
  // With no name.
  fitted::Derive::Column column;
  // A sentence for each comparison with a value that its category does not have.
  std::vector<std::string> doubts;
};

// Operators bind as in Python. Names are those of `fields`, whose categories must have values.
absl::StatusOr<Formula> ParseFormula(absl::string_view text, const Schema& fields);

}  // namespace tabserve
