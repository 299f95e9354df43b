// From a table's rows to a contract, and through it to the dataset that the first step sees.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/contract/contract.h"
#include "tabserve/train/problem/problem.h"

namespace tabserve {

// What a pipeline reads.
struct InputChoice {
  // The table's columns, ascending.
  std::vector<int> columns;
  // See PreviewContext.
  std::map<std::string, std::vector<std::string>> declared_categories;

  auto operator<=>(const InputChoice&) const = default;
};

struct FittedInputs {
  std::vector<int> columns;
  std::shared_ptr<const fitted::Contract> message;
  Contract contract;
};

// Learns the categories and ranges from `rows` alone. `remarks` may be null.
absl::StatusOr<FittedInputs> FitInputs(const Problem& problem, const InputChoice& choice,
                                       std::span<const RowIndex> rows, Remarks* remarks);

// `rows` are ascending rows of the table.
Dataset EncodeRows(const Problem& problem, const FittedInputs& inputs,
                   std::span<const RowIndex> rows);

}  // namespace tabserve
