#include "tabserve/train/search/curves.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/base/status.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/spec/yaml.h"
#include "tabserve/train/splits/draw.h"

namespace tabserve {
namespace {

// `count` of the rows: the latest if they have an order, and otherwise a stratified draw.
std::vector<RowIndex> FewerRows(const Problem& problem, std::vector<RowIndex> rows, size_t count,
                                uint64_t seed) {
  if (count >= rows.size()) return rows;
  RowFacts facts = problem.facts.Take(rows);
  facts.groups.clear();
  const Strata strata =
      problem.task.is_classification() ? Strata::ByClass(facts) : Strata::Single(rows.size());
  return DrawSplit(facts, strata, {rows.size() - count, count}, seed).Of(rows).test;
}

absl::StatusOr<Curve::Point> TracePoint(const Validation& validation, const Candidate& candidate,
                                        size_t most_rows, std::string label) {
  const Experiment& experiment = validation.experiment();
  std::vector<FoldResult> folds(validation.folds().count);
  const absl::Status status = TryParallelFor(folds.size(), [&](size_t fold) -> absl::Status {
    FitJob job = validation.JobAt(fold);
    job.rows.train = FewerRows(experiment.problem, std::move(job.rows.train), most_rows, job.seed);
    RETURN_IF_ERROR(
        CheckTrainable(experiment.problem.facts.Take(job.rows.train), experiment.problem.task));
    ASSIGN_OR_RETURN(CandidateFit fit, FitCandidate(experiment, job, candidate));
    const FoldResult tested = validation.ScoreRows(validation.Answer(job, candidate, fit));
    RETURN_IF_ERROR(tested.status);
    ASSIGN_OR_RETURN(const double trained, TrainingScore(fit.pipeline, experiment.problem,
                                                         job.rows.train, *validation.scoring()[0]));
    folds[fold].scores = {trained, tested.scores[0]};
    return absl::OkStatus();
  });
  RETURN_IF_ERROR(Within(absl::StrCat("at ", label), status));
  const ScoreSummary tested = Summarize(folds, 1);
  return Curve::Point{std::move(label), Summarize(folds, 0).mean, tested.mean, tested.spread};
}

std::vector<size_t> LearningSizes(const spec::Curves::Learning& settings, size_t rows) {
  const auto share_of_rows = [&](double share) {
    return std::max<size_t>(rows - ShareOf(1 - share, rows), 1);
  };
  std::vector<size_t> sizes;
  for (const spec::RowCount& size : settings.sizes()) {
    sizes.push_back(size.has_count() ? std::min<size_t>(size.count(), rows)
                                     : share_of_rows(size.share()));
  }
  if (settings.usual_sizes()) {
    for (const double share : {0.1, 0.325, 0.55, 0.775, 1.0}) sizes.push_back(share_of_rows(share));
  }
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return sizes;
}

std::string ReadLearningCurve(const Curve& curve, const Score& score, size_t folds) {
  if (curve.points.size() < 2) return "One size shows no trend.";
  const Curve::Point& last = curve.points.back();
  const Curve::Point& before = curve.points[curve.points.size() - 2];
  const double noise = last.validation_spread / std::sqrt(folds);
  if (score.Merit(last.validation) - score.Merit(before.validation) > noise) {
    return "The validation score is still improving, so more rows should help.";
  }
  const double gap = score.Merit(last.training) - score.Merit(last.validation);
  if (gap > 3 * last.validation_spread) {
    return "The validation score has levelled off short of the training score, so a simpler model "
           "may do as well.";
  }
  if (gap > 0.1 * std::abs(last.validation))
    return "The folds differ too much to tell whether more rows would help.";
  return "The two scores have met, so better features or a richer model will help more than more "
         "rows.";
}

std::string ReadValidationCurve(const Curve& curve, const Score& score) {
  const auto merit = [&](const Curve::Point& point) { return score.Merit(point.validation); };
  const auto [worst, best] = std::ranges::minmax_element(curve.points, {}, merit);
  if (merit(*best) - merit(*worst) <= best->validation_spread)
    return "The setting matters less than the choice of fold does.";
  const bool is_at_end = best == curve.points.begin() || best + 1 == curve.points.end();
  return absl::StrFormat("The validation score is best at %s%s.", best->label,
                         is_at_end ? ", the end of the range, so try values beyond it" : "");
}

absl::StatusOr<Trial> Vary(const Validation& validation, const Previewer& previewer,
                           std::vector<Param> params, Param varied) {
  params.push_back(std::move(varied));
  return MakeTrial(validation.experiment().spec, previewer, std::move(params));
}

absl::StatusOr<Grid> VariedSettings(const spec::Curves& curves) {
  if (!curves.has_validation()) return Grid();
  ASSIGN_OR_RETURN(const Space space, Space::Parse(curves.validation()));
  if (space.grids().size() == 1 && !std::isinf(space.size())) return space.grids()[0];
  return InputError("validation takes a map from path to a list of values.");
}

}  // namespace

absl::Status CheckCurves(const Validation& validation, const Previewer& previewer,
                         const Search& search) {
  const spec::Spec& spec = validation.experiment().spec;
  if (!spec.has_curves()) return absl::OkStatus();
  if (validation.folds().count == 0 || validation.folds().is_pooled) {
    return InputError("they need folds that are scored one by one. Choose another cv.kind.");
  }
  ASSIGN_OR_RETURN(const Grid varied, VariedSettings(spec.curves()));
  for (const Dimension& dimension : varied) {
    for (const spec::Node& value : dimension.choices) {
      absl::Status status;
      for (const Trial& trial : search.listed()) {
        status = Vary(validation, previewer, trial.params, {dimension.path, value}).status();
        if (status.ok()) break;
      }
      RETURN_IF_ERROR(status);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Curve>> TraceCurves(const Validation& validation,
                                               const Previewer& previewer, const Trial& winner) {
  const spec::Curves& settings = validation.experiment().spec.curves();
  const Score& score = *validation.scoring()[0];
  std::vector<Curve> curves;
  if (settings.has_learning()) {
    Curve curve;
    // Splits in time grow, and the last is the largest.
    const size_t largest = validation.JobAt(validation.folds().count - 1).rows.train.size();
    for (const size_t rows : LearningSizes(settings.learning(), largest)) {
      // The smallest sizes may lack a class.
      const absl::StatusOr<Curve::Point> point =
          TracePoint(validation, *winner.candidate, rows, absl::StrCat(rows));
      if (point.ok()) curve.points.push_back(*point);
      if (!curve.points.empty()) RETURN_IF_ERROR(point.status());
    }
    if (curve.points.empty()) return InputError("no size of the learning curve can be fitted.");
    curve.reading = ReadLearningCurve(curve, score, validation.folds().count);
    curves.push_back(std::move(curve));
  }
  ASSIGN_OR_RETURN(const Grid varied, VariedSettings(settings));
  for (const Dimension& dimension : varied) {
    Curve& curve = curves.emplace_back(Curve{.path = dimension.path});
    for (const spec::Node& value : dimension.choices) {
      ASSIGN_OR_RETURN(const Trial trial,
                       Vary(validation, previewer, winner.params, {dimension.path, value}));
      RETURN_IF_ERROR(trial.failure());
      ASSIGN_OR_RETURN(curve.points.emplace_back(),
                       TracePoint(validation, *trial.candidate, SIZE_MAX, NodeText(value)));
    }
    curve.reading = ReadValidationCurve(curve, score);
  }
  return curves;
}

absl::StatusOr<double> TrainingScore(const FittedPipeline& pipeline, const Problem& problem,
                                     std::span<const RowIndex> rows, const Score& score) {
  constexpr size_t kMostRows = 4000;
  std::vector<RowIndex> sample;
  const size_t count = std::min(rows.size(), kMostRows);
  for (size_t i = 0; i < count; ++i) sample.push_back(rows[i * rows.size() / count]);
  ASSIGN_OR_RETURN(const ScoredRows scored, pipeline.Predict(problem, sample));
  Scorer scorer(scored, problem.task);
  return score.Of(scorer).value_or(kMissingNumber);
}

}  // namespace tabserve
