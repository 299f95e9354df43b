#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/neighbors/pairs.h"
#include "tabserve/train/neighbors/svc/dual.h"

namespace tabserve::svc {

struct SolverSettings {
  KernelFunction kernel;
  double tolerance;
  int64_t most_steps;
};

// Moves the coefficients to the optimum. Returns false if the steps ran out first.
//
// A part of the rows is solved with the others held still, and then the residuals of all are
// brought up to date by a matrix product. That repeats, on parts of parts, so that rows which have
// settled cost little. Memory grows only with the rows: no kernel values are kept.
absl::StatusOr<bool> Solve(const SolverSettings& settings, Dual& dual);

// The sum of the points times their coefficients, which is all that a linear kernel needs.
class LinearWeights {
 public:
  LinearWeights(const Points& points, std::span<const double> coefficients);

  double Dot(Point point) const;
  double number(size_t dimension) const { return numbers_[dimension]; }
  double indicator(size_t group, Code code) const;

 private:
  std::vector<double> numbers_;
  // Each only as long as the codes that were seen.
  std::vector<std::vector<double>> groups_;
};

}  // namespace tabserve::svc
