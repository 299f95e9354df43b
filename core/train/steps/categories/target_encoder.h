#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewTargetEncoder(const spec::TargetEncoder& settings,
                                            const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitTargetEncoder(const spec::TargetEncoder& settings, const Dataset& data,
                                         const FitContext& context);

}  // namespace tabserve
