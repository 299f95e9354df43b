#include "tabserve/train/search/validation.h"

#include <algorithm>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/decisions/decisions.h"
#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

absl::StatusOr<ScoredRows> Pool(std::span<const absl::StatusOr<ScoredRows>> parts) {
  ScoredRows all;
  for (const absl::StatusOr<ScoredRows>& part : parts) {
    RETURN_IF_ERROR(part.status());
    all.Append(*part);
  }
  return all;
}

}  // namespace

absl::Status CheckTrainable(const RowFacts& facts, const Task& task) {
  std::vector<double> weights(std::max(task.class_count(), 1));
  for (size_t row = 0; row < facts.rows(); ++row) {
    weights[task.is_classification() ? facts.class_of(row) : 0] += facts.weight_of(row);
  }
  const auto absent = std::ranges::find(weights, 0);
  if (absent == weights.end()) return absl::OkStatus();
  if (!task.is_classification()) return InputError("no row with any weight is left to train on.");
  return InputError("class ", Quote(task.classes[absent - weights.begin()]),
                    " has no row to train on. Add rows of it, merge it with another class, or "
                    "split another way.");
}

absl::StatusOr<Validation> Validation::Create(const Experiment& experiment,
                                              const spec::Splitter& splitter,
                                              std::vector<RowIndex> rows,
                                              std::vector<const Score*> scoring, uint64_t seed) {
  Validation validation(experiment, std::move(rows), std::move(scoring), seed);
  const Problem& problem = experiment.problem;
  ASSIGN_OR_RETURN(validation.folds_,
                   MakeFolds(splitter, problem.facts.Take(validation.rows_), problem.task, seed));
  RETURN_IF_ERROR(validation.ScoreBaseline(nullptr));
  return validation;
}

absl::Status Validation::ScoreBaseline(const Candidate* answering) {
  const Problem& problem = experiment_.problem;
  // Leaving a row out tilts a constant against that very row, which pooling would show as a skill
  // far below chance. So pooled folds share one constant.
  const RowFacts all = folds_.is_pooled ? problem.facts.Take(rows_) : RowFacts();
  const auto answer = [&](size_t fold) -> absl::StatusOr<ScoredRows> {
    const FitJob job = JobAt(fold);
    if (job.rows.test.empty()) return InputError("it has no row to test. Lower n_splits.");
    const RowFacts train = problem.facts.Take(job.rows.train);
    RETURN_IF_ERROR(CheckTrainable(train, problem.task));
    RowFacts test = problem.facts.Take(job.rows.test);
    if (answering != nullptr) {
      ASSIGN_OR_RETURN(const CandidateFit fit, FitCandidate(experiment_, job, *answering));
      test = *fit.test_scores.facts;
    }
    return ConstantBaseline(folds_.is_pooled ? all : train, std::move(test), problem.task);
  };
  baseline_.resize(folds_.scored_count());
  return TryParallelFor(baseline_.size(), [&](size_t scored_fold) -> absl::Status {
    std::vector<absl::StatusOr<ScoredRows>> parts;
    for (size_t fold = scored_fold; fold < (folds_.is_pooled ? folds_.count : scored_fold + 1);
         ++fold) {
      RETURN_IF_ERROR(
          Within(absl::StrCat("fold ", fold + 1), parts.emplace_back(answer(fold)).status()));
    }
    baseline_[scored_fold] = ScoreRows(Pool(parts));
    // A score of labels, such as precision, can be undefined for the baseline alone.
    const absl::Status undefined = std::exchange(baseline_[scored_fold].status, absl::OkStatus());
    return scoring_[0]->reads == Score::kLabels
               ? absl::OkStatus()
               : Within(absl::StrCat("fold ", scored_fold + 1), undefined);
  });
}

FitJob Validation::JobAt(size_t fold) const {
  return {folds_.at(fold).Of(rows_), DeriveSeed(seed_, fold)};
}

absl::StatusOr<ScoredRows> Validation::Answer(const FitJob& job, const Candidate& candidate,
                                              CandidateFit& fit) const {
  const bool reads_labels = std::ranges::count(scoring_, Score::kLabels, &Score::reads) > 0;
  RETURN_IF_ERROR(
      FitDecisions(experiment_, job, candidate, /*tunes_threshold=*/reads_labels, fit.pipeline));
  return AnswerScores(fit.pipeline.output, fit.test_scores, job.rows.test.size());
}

void Validation::AnswerFold(
    size_t fold, std::span<const Candidate* const> candidates,
    absl::FunctionRef<void(size_t, absl::StatusOr<ScoredRows>)> take) const {
  const FitJob job = JobAt(fold);
  FitCandidates(experiment_, job, candidates,
                [&](size_t position, absl::StatusOr<CandidateFit> fit) {
                  if (!fit.ok()) return take(position, fit.status());
                  take(position, Answer(job, *candidates[position], *fit));
                });
}

void Validation::Run(size_t scored_fold, std::span<const Candidate* const> candidates,
                     absl::FunctionRef<void(size_t, FoldResult)> take) const {
  if (!folds_.is_pooled) {
    return AnswerFold(scored_fold, candidates,
                      [&](size_t position, const absl::StatusOr<ScoredRows>& rows) {
                        take(position, ScoreRows(rows));
                      });
  }
  std::vector parts(candidates.size(), std::vector<absl::StatusOr<ScoredRows>>(folds_.count));
  ParallelFor(folds_.count, [&](size_t fold) {
    AnswerFold(fold, candidates, [&](size_t position, absl::StatusOr<ScoredRows> rows) {
      parts[position][fold] = std::move(rows);
    });
  });
  for (size_t position = 0; position < parts.size(); ++position)
    take(position, ScoreRows(Pool(parts[position])));
}

FoldResult Validation::ScoreRows(const absl::StatusOr<ScoredRows>& rows) const {
  if (!rows.ok()) return {.status = rows.status()};
  if (rows->rows() == 0)
    return {.status = InputError("the pipeline refuses every row that is tested.")};
  FoldResult result{.refused_rows = rows->refused};
  Scorer scorer(*rows, experiment_.problem.task);
  for (const Score* score : scoring_)
    result.scores.push_back(score->Of(scorer).value_or(kMissingNumber));
  if (IsMissing(result.scores[0])) {
    result.status =
        InputError(scoring_[0]->name, " is undefined, because ", scoring_[0]->undefined_when,
                   ". Use fewer or stratified folds, or put another score first under 'scoring'.");
  }
  return result;
}

}  // namespace tabserve
