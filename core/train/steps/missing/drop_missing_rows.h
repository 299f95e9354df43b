#pragma once

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewDropMissingRows(const spec::DropMissingRows& settings,
                                              const Schema& input, PreviewContext& context);
absl::StatusOr<StepFit> FitDropMissingRows(const spec::DropMissingRows& settings,
                                           const Dataset& data, const FitContext& context);

}  // namespace tabserve
