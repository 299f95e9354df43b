#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewIterativeImputer(const spec::IterativeImputer& settings,
                                               const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitIterativeImputer(const spec::IterativeImputer& settings,
                                            const Dataset& data, const FitContext& context);

}  // namespace tabserve
