// Steps that change which rows the later steps are fitted on. They leave nothing to apply.
#pragma once

#include "tabserve/base/status.h"
#include "tabserve/train/learner/fit.h"
#include "tabserve/train/neighbors/resampling/quotas.h"

namespace tabserve {

template <typename Settings>
absl::StatusOr<Schema> PreviewResampler(const Settings& settings, const Schema& input,
                                        PreviewContext& context) {
  RETURN_IF_ERROR(resampling::CheckStrategy(settings.sampling_strategy(), context.task));
  return input;
}

absl::StatusOr<StepFit> FitRandomUnderSampler(const spec::RandomUnderSampler& settings,
                                              const Dataset& data, const FitContext& context);
absl::StatusOr<StepFit> FitRandomOverSampler(const spec::RandomOverSampler& settings,
                                             const Dataset& data, const FitContext& context);
absl::StatusOr<StepFit> FitSmote(const spec::Smote& settings, const Dataset& data,
                                 const FitContext& context);
absl::StatusOr<StepFit> FitAdasyn(const spec::Adasyn& settings, const Dataset& data,
                                  const FitContext& context);
absl::StatusOr<StepFit> FitSmoteEnn(const spec::SmoteEnn& settings, const Dataset& data,
                                    const FitContext& context);
absl::StatusOr<StepFit> FitSmoteTomek(const spec::SmoteTomek& settings, const Dataset& data,
                                      const FitContext& context);

}  // namespace tabserve
