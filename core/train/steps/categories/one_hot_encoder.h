#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewOneHotEncoder(const spec::OneHotEncoder& settings,
                                            const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitOneHotEncoder(const spec::OneHotEncoder& settings, const Dataset& data,
                                         const FitContext& context);

}  // namespace tabserve
