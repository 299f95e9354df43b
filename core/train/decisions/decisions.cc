#include "tabserve/train/decisions/decisions.h"

#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/train/decisions/calibration.h"
#include "tabserve/train/decisions/threshold.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/splits/inner.h"

namespace tabserve {
namespace {

// The raw scores that the job's training rows get from pipelines that were fitted without them.
absl::StatusOr<Dataset> OutOfFoldScores(const Experiment& experiment, const FitJob& job,
                                        const Candidate& candidate) {
  const Problem& problem = experiment.problem;
  const uint64_t seed = DeriveSeed(job.seed, "decisions");
  ASSIGN_OR_RETURN(const std::vector<Split> folds,
                   InnerFolds(problem.facts.Take(job.rows.train), problem.task,
                              experiment.spec.calibration().cv(), seed));
  std::vector<Dataset> parts(folds.size());
  RETURN_IF_ERROR(TryParallelFor(folds.size(), [&](size_t fold) -> absl::Status {
    const FitJob inner{folds[fold].Of(job.rows.train), DeriveSeed(seed, fold)};
    ASSIGN_OR_RETURN(CandidateFit fit, FitCandidate(experiment, inner, candidate));
    parts[fold] = std::move(fit.test_scores);
    return absl::OkStatus();
  }));

  auto facts = std::make_shared<RowFacts>();
  for (const Dataset& part : parts) facts->Append(*part.facts);
  if (facts->rows() == 0) return InputError("the pipeline refuses every row that is tested.");
  Dataset all{.facts = std::move(facts)};
  for (size_t field = 0; field < parts[0].schema.size(); ++field) {
    Buffer<double> cells;
    for (const Dataset& part : parts) {
      const auto more = part.cells<double>(field);
      cells.insert(cells.end(), more.begin(), more.end());
    }
    all.Append(parts[0].schema[field], MakeCells(std::move(cells)));
  }
  return all;
}

}  // namespace

absl::Status CheckDecisions(const spec::Spec& spec, const Task& task) {
  if (spec.has_calibration() && !task.is_classification()) {
    return InputError("calibration is for classes, and this task is regression. Remove it.");
  }
  if (!spec.has_threshold()) return absl::OkStatus();
  if (!task.is_binary()) return InputError("threshold needs a target with two classes. Remove it.");
  if (spec.threshold().has_rule() &&
      spec.threshold().rule().goal_case() == spec::Threshold::Rule::GOAL_NOT_SET) {
    return InputError(
        "threshold needs a number, or one of maximize, min_recall, min_precision and cost.");
  }
  return absl::OkStatus();
}

absl::Status FitDecisions(const Experiment& experiment, const FitJob& job,
                          const Candidate& candidate, bool tunes_threshold,
                          FittedPipeline& pipeline) {
  const spec::Spec& spec = experiment.spec;
  const bool calibrates = spec.has_calibration() || pipeline.model.needs_calibration;
  const bool has_probabilities = calibrates || pipeline.model.link != fitted::Output::MARGINS;
  if (const double fixed = spec.threshold().value();
      has_probabilities && (fixed < 0 || fixed > 1)) {
    return InputError("threshold is ", fixed,
                      ", but it is compared with a probability. Choose one from 0 to 1.");
  }
  tunes_threshold &= spec.threshold().has_rule();
  if (!calibrates && !tunes_threshold) return absl::OkStatus();

  ASSIGN_OR_RETURN(const Dataset scores,
                   Within("out-of-fold predictions", OutOfFoldScores(experiment, job, candidate)));
  const auto fit =
      spec.calibration().method() == spec::Calibration::ISOTONIC ? FitIsotonic : FitSigmoid;
  for (int field = 0; calibrates && field < scores.schema.size(); ++field) {
    *pipeline.output.add_calibrators() =
        fit(scores.cells<double>(field), *scores.facts, scores.schema.size() == 1 ? 1 : field);
  }
  if (tunes_threshold) {
    ASSIGN_OR_RETURN(const ScoredRows rows, AnswerScores(pipeline.output, scores, scores.rows()));
    ASSIGN_OR_RETURN(
        const double threshold,
        Within("threshold", TuneThreshold(spec.threshold().rule(), rows, experiment.problem.task)));
    pipeline.output.set_threshold(threshold);
  }
  return absl::OkStatus();
}

}  // namespace tabserve
