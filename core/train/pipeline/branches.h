#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/schema.h"
#include "tabserve/train/learner/context.h"
#include "tabserve/v1/spec.pb.h"

namespace tabserve {

// For each branch, the positions of the fields that it takes.
absl::StatusOr<std::vector<std::vector<int>>> AssignFields(
    const spec::ColumnTransformer& transformer, const Schema& input, const Task& task);

// "prep__num" from "prep" and "num". Either may be empty.
std::string JoinPath(const std::string& outer, const std::string& inner);

// What goes before the names of a branch's features.
std::string PrefixOf(const spec::Branch& branch);

}  // namespace tabserve
