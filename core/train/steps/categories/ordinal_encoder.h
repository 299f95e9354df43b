#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewOrdinalEncoder(const spec::OrdinalEncoder& settings,
                                             const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitOrdinalEncoder(const spec::OrdinalEncoder& settings, const Dataset& data,
                                          const FitContext& context);

}  // namespace tabserve
