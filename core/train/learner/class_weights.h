#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/learner/context.h"

namespace tabserve {
namespace spec {
class ClassWeight;
}

// The position of the class that the user wrote as `label`, in any spelling that the contract
// would accept. The error lists the classes.
absl::StatusOr<int> FindClass(const Task& task, absl::string_view label);

// Each row's own weight times its class's. Empty if every weight is 1. `balanced` goes by the
// classes' total weights among these rows. Fails if class weights are given for regression.
absl::StatusOr<std::vector<double>> RowWeights(const spec::ClassWeight& class_weight,
                                               const RowFacts& facts, const Task& task);

}  // namespace tabserve
