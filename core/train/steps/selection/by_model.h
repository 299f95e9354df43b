#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewSelectFromModel(const spec::SelectFromModel& settings,
                                              const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitSelectFromModel(const spec::SelectFromModel& settings,
                                           const Dataset& data, const FitContext& context);

absl::StatusOr<Schema> PreviewRfe(const spec::Rfe& settings, const Schema& input,
                                  PreviewContext& context);
absl::StatusOr<StepFit> FitRfe(const spec::Rfe& settings, const Dataset& data,
                               const FitContext& context);

absl::StatusOr<Schema> PreviewSequentialFeatureSelector(
    const spec::SequentialFeatureSelector& settings, const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitSequentialFeatureSelector(
    const spec::SequentialFeatureSelector& settings, const Dataset& data,
    const FitContext& context);

}  // namespace tabserve
