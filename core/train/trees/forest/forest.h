#pragma once

#include <span>

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/trees.pb.h"

namespace tabserve {

// Settings that differ only in n_estimators, max_depth and min_samples_split share their trees.
void FitRandomForest(std::span<const spec::RandomForest* const> family, const Dataset& data,
                     const FitContext& context, ModelSink sink);
absl::StatusOr<Schema> PreviewRandomForest(const spec::RandomForest& settings, const Schema& input,
                                           PreviewContext& context);

void FitDecisionTree(std::span<const spec::DecisionTree* const> family, const Dataset& data,
                     const FitContext& context, ModelSink sink);
absl::StatusOr<Schema> PreviewDecisionTree(const spec::DecisionTree& settings, const Schema& input,
                                           PreviewContext& context);

}  // namespace tabserve
