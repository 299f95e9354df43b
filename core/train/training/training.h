// One run of `tabserve train`, from a spec to a fitted and scored pipeline.
//
//   ASSIGN_OR_RETURN(auto training, Prepare(request));  // Reads and checks; --dry-run ends here.
//   RETURN_IF_ERROR(Train(*training, control));
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tabserve/train/search/curves.h"
#include "tabserve/train/search/search.h"

namespace tabserve {

struct TrainingRequest {
  spec::Spec spec;
  // As given to --set.
  std::vector<std::string> overrides;
  std::string repository;
};

// Its parts point at each other, so it stays where Prepare put it.
struct Training {
  struct Timings {
    double read_seconds = 0;
    double search_seconds = 0;
    // The final fit of the whole pipeline.
    double fit_seconds = 0;
  };

  // Set by Prepare.
  // With the task, the pipeline, the splitter and the scores filled in.
  spec::Spec spec;
  Problem problem;
  // Rows of the table: those that fits may see, and the holdout.
  Split rows;
  std::optional<Previewer> previewer;
  std::optional<Search> search;
  std::optional<Validation> validation;
  // The outer loop of nested_cv.
  std::optional<Validation> outer_validation;

  // Set by Train.
  SearchResult searched;
  // For each outer fold, how the whole search did on rows that it never saw.
  std::vector<FoldResult> nested;
  std::vector<Curve> curves;
  // The winner, fitted on rows.train.
  FittedPipeline pipeline;
  // The winner fitted on all rows, with holdout.refit.
  std::optional<FittedPipeline> refitted;
  // The first score, on the rows that `pipeline` was fitted on.
  double training_score = kMissingNumber;
  // Absent with no holdout.
  std::optional<ScoredRows> holdout;

  Remarks remarks;
  Timings timings;

  Experiment experiment() const { return {problem, spec}; }
  const std::vector<const Score*>& scoring() const { return validation->scoring(); }
  const FittedPipeline& sealed() const { return refitted ? *refitted : pipeline; }
};

// Reads the table, makes the splits and checks every candidate, but fits nothing.
absl::StatusOr<std::unique_ptr<Training>> Prepare(TrainingRequest request);

// Searches, fits the winner, and scores it once on the holdout.
absl::Status Train(Training& training, const SearchControl& control);

}  // namespace tabserve
