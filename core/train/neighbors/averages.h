// The learners that only store their rows, to average over a new row's neighbors later.
#pragma once

#include <span>

#include "tabserve/train/learner/fit.h"
#include "tabserve/v1/spec/neighbors.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PreviewKnnImputer(const spec::KnnImputer& settings, const Schema& input,
                                         PreviewContext& context);
absl::StatusOr<StepFit> FitKnnImputer(const spec::KnnImputer& settings, const Dataset& data,
                                      const FitContext& context);

void FitKNeighbors(std::span<const spec::KNeighbors* const> family, const Dataset& data,
                   const FitContext& context, ModelSink sink);

}  // namespace tabserve
