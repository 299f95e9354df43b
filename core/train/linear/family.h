#pragma once

#include <vector>

#include "tabserve/train/learner/fit.h"
#include "tabserve/train/linear/solver/loss.h"
#include "tabserve/train/linear/solver/newton.h"
#include "tabserve/v1/spec/options.pb.h"

namespace tabserve::linear {

// What any linear model's settings come down to.
struct Candidate {
  const spec::ClassWeight* class_weight = &spec::ClassWeight::default_instance();
  bool has_intercept = true;
  // Beside a loss that is summed with the rows' own weights.
  Strength strength;
  Stopping stopping;
};

enum class Objective { kSquaredError, kLogLoss };

// Fits the candidates, sharing what they can: the design, and along each path of ever weaker
// penalties the last solution and its Hessian.
void FitFamily(Objective objective, std::span<const Candidate> candidates, const Dataset& data,
               const FitContext& context, ModelSink sink);

}  // namespace tabserve::linear
