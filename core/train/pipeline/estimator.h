// For learners that hold a model, such as the selectors.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/train/learner/fit.h"
#include "tabserve/train/splits/split.h"

namespace tabserve {
namespace spec {
class Step;
}

// Fails unless `estimator` is a model that can take these fields.
absl::Status PreviewEstimator(const spec::Step& estimator, const Schema& input,
                              PreviewContext& context);

absl::StatusOr<ModelFit> FitEstimator(const spec::Step& estimator, const Dataset& data,
                                      const FitContext& context);

// The mean over `folds` of the named score, negated if lower is better.
absl::StatusOr<double> CrossValidateEstimator(const spec::Step& estimator, const Dataset& data,
                                              std::span<const Split> folds, absl::string_view score,
                                              const FitContext& context);

}  // namespace tabserve
