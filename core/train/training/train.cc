#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/stopwatch.h"
#include "tabserve/train/decisions/decisions.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/training/remarks.h"
#include "tabserve/train/training/training.h"

namespace tabserve {
namespace {

absl::StatusOr<FittedPipeline> FitWhole(const Experiment& experiment, const FitJob& job,
                                        const Candidate& candidate) {
  ASSIGN_OR_RETURN(CandidateFit fit, FitCandidate(experiment, job, candidate));
  RETURN_IF_ERROR(FitDecisions(experiment, job, candidate, /*tunes_threshold=*/true, fit.pipeline));
  return std::move(fit.pipeline);
}

// Runs the whole search on one outer fold's training rows, and answers its test rows.
absl::StatusOr<ScoredRows> AnswerOuterFold(const Training& training, size_t fold) {
  const FitJob job = training.outer_validation->JobAt(fold);
  ASSIGN_OR_RETURN(const Validation inner,
                   Validation::Create(training.experiment(), training.spec.cv(), job.rows.train,
                                      {training.scoring()[0]}, job.seed));
  ASSIGN_OR_RETURN(const SearchResult searched, training.search->Run(inner, {}));
  ASSIGN_OR_RETURN(const FittedPipeline pipeline,
                   FitWhole(training.experiment(), {{.train = job.rows.train}, job.seed},
                            *searched.winner().candidate));
  return pipeline.Predict(training.problem, job.rows.test);
}

absl::Status RunNested(Training& training) {
  const Validation& outer = *training.outer_validation;
  std::vector<ScoredRows> answers(outer.folds().count);
  RETURN_IF_ERROR(TryParallelFor(answers.size(), [&](size_t fold) -> absl::Status {
    ASSIGN_OR_RETURN(answers[fold],
                     Within(absl::StrCat("fold ", fold + 1), AnswerOuterFold(training, fold)));
    return absl::OkStatus();
  }));
  for (size_t fold = 1; outer.folds().is_pooled && fold < answers.size(); ++fold)
    answers[0].Append(answers[fold]);
  for (size_t fold = 0; fold < outer.folds().scored_count(); ++fold) {
    RETURN_IF_ERROR(training.nested.emplace_back(outer.ScoreRows(answers[fold])).status);
  }
  return absl::OkStatus();
}

absl::Status FitWinner(Training& training) {
  const Candidate& winner = *training.searched.winner().candidate;
  const uint64_t seed = DeriveSeed(training.spec.seed(), "final");
  const bool refits = training.spec.holdout().refit() && !training.rows.test.empty();
  const auto fit = [&](const std::vector<RowIndex>& rows, bool is_sealed) {
    const Stopwatch stopwatch;
    auto pipeline =
        FitWhole(training.experiment(),
                 {{.train = rows}, seed, is_sealed ? &training.remarks : nullptr}, winner);
    training.timings.fit_seconds = stopwatch.seconds();
    return pipeline;
  };
  ASSIGN_OR_RETURN(training.pipeline, fit(training.rows.train, !refits));
  if (refits) {
    ASSIGN_OR_RETURN(training.refitted, fit(training.problem.usable_rows, true));
    training.remarks.notes.emplace_back(
        "The sealed model was refitted on all rows, so the holdout's scores are those of its "
        "predecessor.");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Train(Training& training, const SearchControl& control) {
  const Stopwatch stopwatch;
  ASSIGN_OR_RETURN(training.searched, training.search->Run(*training.validation, control));
  if (training.outer_validation) RETURN_IF_ERROR(Within("nested_cv", RunNested(training)));
  training.timings.search_seconds = stopwatch.seconds();
  RemarkOnSearch(training);
  if (const Trial& winner = training.searched.winner(); winner.refused_rows() > 0) {
    RETURN_IF_ERROR(training.validation->ScoreBaseline(&*winner.candidate));
  }

  RETURN_IF_ERROR(FitWinner(training));
  if (!training.rows.test.empty()) {
    ASSIGN_OR_RETURN(
        training.holdout,
        Within("holdout", training.pipeline.Predict(training.problem, training.rows.test)));
    if (training.holdout->rows() == 0) {
      return InputError(
          "the pipeline refuses every holdout row, for unknown categories or missing values. "
          "Impute them, and let encoders ignore unknown categories.");
    }
  }
  if (training.holdout || training.validation->folds().count > 0) {
    ASSIGN_OR_RETURN(training.training_score,
                     TrainingScore(training.pipeline, training.problem, training.rows.train,
                                   *training.scoring()[0]));
  }
  // The model is worth more than a curve that could not be traced.
  absl::StatusOr<std::vector<Curve>> curves =
      TraceCurves(*training.validation, *training.previewer, training.searched.winner());
  if (!curves.ok())
    training.remarks.warnings.push_back(
        absl::StrCat("The curves could not be traced: ", curves.status().message()));
  training.curves = std::move(curves).value_or(std::vector<Curve>());
  RemarkOnColumns(training);
  RemarkOnRefusedRows(training);
  return absl::OkStatus();
}

}  // namespace tabserve
