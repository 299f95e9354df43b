// Permutation importance: how much worse the selecting score gets when a column is shuffled.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tabserve {

struct Training;

struct Importances {
  struct Column {
    std::string name;
    // Over the shuffles. Positive if the score gets worse.
    double loss;
    double spread;
  };

  // The most important first. Empty if the model is too slow to measure any.
  std::vector<Column> columns;
  // Columns that reach the model, but that there was no time for.
  size_t skipped = 0;
  size_t rows = 0;
  size_t shuffles = 0;
};

// Needs a holdout. The work is sized from the kernels' estimated cost, never from a clock, so the
// same training gives the same figures.
absl::StatusOr<Importances> MeasureImportances(const Training& training);

}  // namespace tabserve
