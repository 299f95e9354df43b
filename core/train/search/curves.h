// Learning and validation curves: how the first score changes with the rows or with a setting.
#pragma once

#include <string>
#include <vector>

#include "tabserve/train/search/search.h"

namespace tabserve {

struct Curve {
  struct Point {
    // The number of rows, or the setting's value.
    std::string label;
    // Means over the folds, on the rows that were fitted and on those that were not.
    double training;
    double validation;
    double validation_spread;
  };

  // A `step__param` path, or empty for the learning curve.
  std::string path;
  std::vector<Point> points;
  // One sentence on what the curve says.
  std::string reading;
};

// The curves that the spec asks for, around the winner's params.
absl::StatusOr<std::vector<Curve>> TraceCurves(const Validation& validation,
                                               const Previewer& previewer, const Trial& winner);

// Refuses curves that cannot be traced, before anything is fitted.
absl::Status CheckCurves(const Validation& validation, const Previewer& previewer,
                         const Search& search);

// The score of a pipeline on the rows that it was fitted on, or on an even sample of many. NaN if
// it is undefined.
absl::StatusOr<double> TrainingScore(const FittedPipeline& pipeline, const Problem& problem,
                                     std::span<const RowIndex> rows, const Score& score);

}  // namespace tabserve
