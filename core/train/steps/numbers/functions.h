#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewPolynomialFeatures(const spec::PolynomialFeatures& settings,
                                                 const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitPolynomialFeatures(const spec::PolynomialFeatures& settings,
                                              const Dataset& data, const FitContext& context);

absl::StatusOr<StepFit> FitFunctionTransformer(const spec::FunctionTransformer& settings,
                                               const Dataset& data, const FitContext& context);

}  // namespace tabserve
