#pragma once

#include <span>

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/trees.pb.h"

namespace tabserve {

// Settings that differ only in n_estimators share their trees, and most others their bins.
void FitGradientBoosting(std::span<const spec::GradientBoosting* const> family, const Dataset& data,
                         const FitContext& context, ModelSink sink);

absl::StatusOr<Schema> PreviewGradientBoosting(const spec::GradientBoosting& settings,
                                               const Schema& input, PreviewContext& context);

}  // namespace tabserve
