#pragma once

#include <utility>
#include <vector>

#include "absl/types/span.h"

#include "tabserve/runtime/plan/plan.h"

namespace tabserve {

// What each code of a category field, or of a group of indicators, turns into.
template <typename Out>
struct CodeTable {
  absl::Span<const Out> by_code;
  // In a group of indicators, for rows in which all are 0.
  Out missing;
  Out unknown;
};

// Adds the kernel that looks each cell of `input` up. `table` must cover all of its values.
template <typename Out>
Field PlanLookup(const Field& input, Field output, const CodeTable<Out>& table, Plan& plan) {
  static_assert(kUnknownCode == -2 && kMissingCode == -1 && kNoIndicator == -1);
  std::vector<Out> cells = {table.unknown, table.missing};
  cells.insert(cells.end(), table.by_code.begin(), table.by_code.end());
  return plan.Map<Code, Out>(input, std::move(output), [cells = std::move(cells)](Code code) {
    return cells[code - kUnknownCode];
  });
}

}  // namespace tabserve
