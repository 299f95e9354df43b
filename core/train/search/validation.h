#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tabserve/train/pipeline/fit_candidates.h"
#include "tabserve/train/scores/scores.h"
#include "tabserve/train/search/trial.h"
#include "tabserve/train/splits/folds.h"

namespace tabserve {

// Some rows, their folds, and the scores to take on them.
class Validation {
 public:
  // `rows` are rows of the table. Refuses, before anything is fitted, folds on which a class is
  // absent from training or the first score is undefined. The problem and spec must outlive it.
  static absl::StatusOr<Validation> Create(const Experiment& experiment,
                                           const spec::Splitter& splitter,
                                           std::vector<RowIndex> rows,
                                           std::vector<const Score*> scoring, uint64_t seed);

  const Experiment& experiment() const { return experiment_; }
  const Folds& folds() const { return folds_; }
  const std::vector<const Score*>& scoring() const { return scoring_; }
  // The constant baseline's result for each scored fold.
  const std::vector<FoldResult>& baseline() const { return baseline_; }

  // Works out baseline(), on every test row or only on those that `answering` does not refuse.
  absl::Status ScoreBaseline(const Candidate* answering);

  FitJob JobAt(size_t fold) const;

  // Fits and scores the candidates for one of folds().scored_count(). Calls `take` once for each,
  // with its position, from any thread.
  void Run(size_t scored_fold, std::span<const Candidate* const> candidates,
           absl::FunctionRef<void(size_t position, FoldResult)> take) const;

  // Fails the result if the first score is undefined, so that no candidate wins by default.
  FoldResult ScoreRows(const absl::StatusOr<ScoredRows>& rows) const;

  // Adds to `fit` the decisions that the scores depend on, and answers the job's test rows.
  absl::StatusOr<ScoredRows> Answer(const FitJob& job, const Candidate& candidate,
                                    CandidateFit& fit) const;

 private:
  Validation(const Experiment& experiment, std::vector<RowIndex> rows,
             std::vector<const Score*> scoring, uint64_t seed)
      : experiment_(experiment),
        rows_(std::move(rows)),
        scoring_(std::move(scoring)),
        seed_(seed) {}

  void AnswerFold(size_t fold, std::span<const Candidate* const> candidates,
                  absl::FunctionRef<void(size_t, absl::StatusOr<ScoredRows>)> take) const;

  Experiment experiment_;
  std::vector<RowIndex> rows_;
  std::vector<const Score*> scoring_;
  uint64_t seed_;
  Folds folds_;
  std::vector<FoldResult> baseline_;
};

// Fails unless rows that are to be fitted hold every class and some weight.
absl::Status CheckTrainable(const RowFacts& facts, const Task& task);

}  // namespace tabserve
