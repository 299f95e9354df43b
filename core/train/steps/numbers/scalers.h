#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<StepFit> FitStandardScaler(const spec::StandardScaler& settings, const Dataset& data,
                                          const FitContext& context);

absl::StatusOr<Schema> PreviewMinMaxScaler(const spec::MinMaxScaler& settings, const Schema& input,
                                           PreviewContext& context);
absl::StatusOr<StepFit> FitMinMaxScaler(const spec::MinMaxScaler& settings, const Dataset& data,
                                        const FitContext& context);

}  // namespace tabserve
