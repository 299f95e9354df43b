#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/train/trees/boosting/loss.h"
#include "tabserve/train/trees/boosting/sums.h"

namespace tabserve::trees {

// Each row's gradient and hessian for each score, in the finest units in which no sum overflows.
class Gradients {
 public:
  explicit Gradients(const Loss& loss);

  // Fails if they are not finite.
  absl::Status Update(std::span<const double> scores);

  const Sums* of(size_t score) const { return &sums_[score * loss_.rows()]; }
  Units units(size_t score) const { return units_[score]; }

 private:
  // Rounds to the present units. Returns for each score the sums of the magnitudes.
  std::vector<Units> Round(std::span<const double> scores);
  void RoundBlock(std::span<const double> scores, size_t first, std::span<double> table,
                  Units* totals);

  const Loss& loss_;
  Buffer<Sums> sums_;
  std::vector<Units> units_;
  std::vector<Units> next_units_;
};

}  // namespace tabserve::trees
