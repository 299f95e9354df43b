#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/fitted/preparation.pb.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewSimpleImputer(const spec::SimpleImputer& settings,
                                            const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitSimpleImputer(const spec::SimpleImputer& settings, const Dataset& data,
                                         const FitContext& context);

// The same fit, for imputers that start from it.
absl::StatusOr<fitted::SimpleImputer> LearnFills(const spec::SimpleImputer& settings,
                                                 const Dataset& data, const FitContext& context);

// What any imputer makes of `input`, for previews.
Schema ImputedSchema(const Schema& input, bool add_indicator);

}  // namespace tabserve
