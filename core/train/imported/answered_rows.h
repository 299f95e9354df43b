// Rows with the answers that a pipeline gave them before it was imported.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"

#include "tabserve/runtime/output.h"
#include "tabserve/runtime/table.h"

namespace tabserve {
namespace fitted {
class Contract;
}
namespace imported {
class AnsweredRows;
}

struct AnsweredRows {
  // One column for each of the contract's, in its order.
  Table table;
  Predictions answers;
};

// Checks every size and code, but not that the answers suit any model.
absl::StatusOr<AnsweredRows> ReadAnsweredRows(const imported::AnsweredRows& message,
                                              const fitted::Contract& contract);

}  // namespace tabserve
