// Sequential minimal optimization, for a problem whose kernel matrix fits in the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tabserve/train/neighbors/svc/dual.h"

namespace tabserve::svc {

template <typename T>
struct SmallProblem {
  std::span<Variable> variables;
  // A row for each variable, padded with finite values to `stride`, a whole number of panels.
  const T* kernel;
  size_t stride;
  double tolerance;
  int64_t most_steps;
};

// Each step moves the pair of coefficients that Fan, Chen and Lin's second-order rule picks, until
// the violation is below the tolerance. Returns the number of steps.
int64_t Optimize(const SmallProblem<float>& problem);
int64_t Optimize(const SmallProblem<double>& problem);

}  // namespace tabserve::svc
