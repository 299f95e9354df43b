#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/pipeline/candidate.h"
#include "tabserve/train/search/space.h"

namespace tabserve {

// How one candidate did on one fold.
struct FoldResult {
  absl::Status status;
  // One for each score. NaN where it is undefined.
  std::vector<double> scores;
  // Test rows that the pipeline refuses, and that the scores therefore leave out.
  size_t refused_rows = 0;
};

// One score over the folds. The mean and spread are NaN if any fold's score is.
struct ScoreSummary {
  double mean;
  // The standard deviation, dividing by the number of folds.
  double spread;
  std::vector<double> folds;
};

// `folds` must all have succeeded.
ScoreSummary Summarize(const std::vector<FoldResult>& folds, size_t score);

// One candidate of a search.
struct Trial {
  std::vector<Param> params;
  // An error if the pipeline cannot work with these params.
  absl::StatusOr<Candidate> candidate;
  // Empty until it has been cross-validated.
  std::vector<FoldResult> folds;

  // Why it cannot win, naming the fold, or OK.
  absl::Status failure() const;
  // In all folds.
  size_t refused_rows() const;
};

}  // namespace tabserve
