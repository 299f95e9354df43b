// Fits many pipelines on the same rows, each distinct run of first steps only once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"

#include "tabserve/train/pipeline/candidate.h"
#include "tabserve/train/pipeline/fitted_pipeline.h"
#include "tabserve/train/splits/split.h"

namespace tabserve {

// What every fit of one training run has in common.
struct Experiment {
  const Problem& problem;
  const spec::Spec& spec;
};

struct FitJob {
  // Rows of the table. Nothing is learned from the test side, which may be empty.
  Split rows;
  uint64_t seed = 0;
  // Only for a single candidate.
  Remarks* remarks = nullptr;
};

struct CandidateFit {
  // Its output stage has a fixed threshold if the spec does, but no calibration or tuned threshold.
  FittedPipeline pipeline;
  // The model's raw scores for the test rows that the pipeline does not refuse.
  Dataset test_scores;
};

// Calls `take` once for each candidate, with its position, in any order and from any thread.
void FitCandidates(const Experiment& experiment, const FitJob& job,
                   std::span<const Candidate* const> candidates,
                   absl::FunctionRef<void(size_t position, absl::StatusOr<CandidateFit>)> take);

absl::StatusOr<CandidateFit> FitCandidate(const Experiment& experiment, const FitJob& job,
                                          const Candidate& candidate);

}  // namespace tabserve
