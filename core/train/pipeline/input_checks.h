// Holds learners to what the table says that they take.
#pragma once

#include <string>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/train/learner/learner.h"

namespace tabserve {
namespace spec {
class Step;
}

// The learner of a step that is not a column_transformer, a pipeline or a passthrough.
absl::StatusOr<const Learner*> LearnerOf(const spec::Step& step);
bool IsModel(const spec::Step& step);

// Fails if there are no fields, or one is of a kind that the learner does not take.
absl::Status CheckKinds(const Learner& learner, const Schema& input);

// CheckKinds, and fails if a cell is missing or infinite and the learner cannot take that.
absl::Status CheckCells(const Learner& learner, const Dataset& data);

// `gaps` says how many there are, and where.
absl::Status MissingValuesError(absl::string_view column, absl::string_view gaps);

// Puts "step 'path': " before an error's message.
template <typename Result>
Result InStep(const std::string& path, Result result) {
  if (result.ok()) return result;
  return Within(absl::StrCat("step '", path, "'"), std::move(result));
}

}  // namespace tabserve
