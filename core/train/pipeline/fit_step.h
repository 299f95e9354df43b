#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/learner/fit.h"

namespace tabserve {
namespace fitted {
class Step;
}
namespace spec {
class Step;
}

using FittedSteps = std::vector<std::shared_ptr<const fitted::Step>>;

struct StepResult {
  FittedSteps steps;
  // What the next step fits on.
  Dataset rows;
};

// Fits any step that is not a model, branches and nested pipelines included. `context` is that of
// the whole fit; the step at `path` gets one derived from it.
absl::StatusOr<StepResult> FitStep(const spec::Step& step, const std::string& path,
                                   const Dataset& data, const FitContext& context);

FitContext ContextAt(const std::string& path, const FitContext& whole);

absl::StatusOr<Dataset> ApplySteps(const FittedSteps& steps, const Dataset& data);

// Copies a fitted message into the field of `step` that has its type.
void PackStep(const std::string& name, const google::protobuf::Message& fitted, fitted::Step& step);

}  // namespace tabserve
