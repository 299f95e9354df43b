// Applies fitted steps to datasets, with the kernels that the server runs.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/train/data/dataset.h"

namespace google::protobuf {
class Message;
}

namespace tabserve {

// Runs the kernels that `add_kernels` plans over all rows, on all threads. Fields that pass through
// share their cells with `data`. Rows that the server would refuse are left out of the result.
absl::StatusOr<Dataset> RunPlan(
    const Dataset& data,
    absl::FunctionRef<absl::StatusOr<Schema>(const Schema& input, Plan& plan)> add_kernels);

// RunPlan for one fitted step. A model gives its raw scores.
absl::StatusOr<Dataset> ApplyStep(const google::protobuf::Message& fitted, const Dataset& data);

// `data` with each group of indicators expanded into number columns.
absl::StatusOr<Dataset> ExpandIndicators(const Dataset& data);

}  // namespace tabserve
