#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewSelectKBest(const spec::SelectKBest& settings, const Schema& input,
                                          PreviewContext& context);
absl::StatusOr<StepFit> FitSelectKBest(const spec::SelectKBest& settings, const Dataset& data,
                                       const FitContext& context);

absl::StatusOr<Schema> PreviewSelectPercentile(const spec::SelectPercentile& settings,
                                               const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitSelectPercentile(const spec::SelectPercentile& settings,
                                            const Dataset& data, const FitContext& context);

}  // namespace tabserve
