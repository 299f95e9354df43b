// What all selectors share.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {

// Positions in `scores`, from the lowest score up. Equal scores keep their order.
std::vector<int> AscendingOrder(std::span<const double> scores);

// The step that keeps these features, of `total`.
fitted::FeatureSelection Keeping(std::span<const int> features, size_t total);

// A preview cannot tell which features will be kept, so the first ones stand in for them.
absl::StatusOr<Schema> PreviewKeeping(size_t count, const Schema& input);

// The finished step, with a note of what it keeps. Fails if that is nothing.
absl::StatusOr<StepFit> FinishSelection(fitted::FeatureSelection selection,
                                        std::span<const double> scores, const FitContext& context);

}  // namespace tabserve
