#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace tabserve {

struct LinearEstimate {
  // One for each feature; the target's own is 0.
  std::vector<double> coefficients;
  double intercept = 0;
};

// Regresses the feature `target` on the others, as scikit-learn's BayesianRidge does by default.
//
// `products` is X'X, where each row of X holds the `features` and then a 1. Empty if the numbers
// overflow.
std::optional<LinearEstimate> FitBayesianRidge(std::span<const double> products, size_t features,
                                               size_t target);

}  // namespace tabserve
