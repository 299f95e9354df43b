#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewKBinsDiscretizer(const spec::KBinsDiscretizer& settings,
                                               const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitKBinsDiscretizer(const spec::KBinsDiscretizer& settings,
                                            const Dataset& data, const FitContext& context);

}  // namespace tabserve
