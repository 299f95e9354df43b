#include "tabserve/train/pipeline/estimator.h"

#include <numeric>
#include <utility>

#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/pipeline/fitted_pipeline.h"
#include "tabserve/train/pipeline/input_checks.h"
#include "tabserve/train/scores/scores.h"
#include "tabserve/train/spec/steps.h"

namespace tabserve {
namespace {

absl::StatusOr<const Learner*> ModelOf(const spec::Step& estimator) {
  if (IsModel(estimator)) return LearnerOf(estimator);
  return InputError("its estimator must be a model, and ", KindOf(estimator), " is not one.");
}

}  // namespace

absl::Status PreviewEstimator(const spec::Step& estimator, const Schema& input,
                              PreviewContext& context) {
  ASSIGN_OR_RETURN(const Learner* learner, ModelOf(estimator));
  RETURN_IF_ERROR(CheckKinds(*learner, input));
  for (const Field& field : input) {
    if ((learner->takes & kTakesMissing) == 0 && !field.nulls_from.empty()) {
      return MissingValuesError(field.name, "some");
    }
  }
  return learner->preview(SettingsOf(estimator), input, context).status();
}

absl::StatusOr<ModelFit> FitEstimator(const spec::Step& estimator, const Dataset& data,
                                      const FitContext& context) {
  ASSIGN_OR_RETURN(const Learner* learner, ModelOf(estimator));
  RETURN_IF_ERROR(CheckCells(*learner, data));
  absl::StatusOr<ModelFit> result;
  const Learner::Settings* only[] = {&SettingsOf(estimator)};
  learner->fit_models(only, data, context,
                      [&](size_t, absl::StatusOr<ModelFit> fit) { result = std::move(fit); });
  return result;
}

absl::StatusOr<double> CrossValidateEstimator(const spec::Step& estimator, const Dataset& data,
                                              std::span<const Split> folds, absl::string_view score,
                                              const FitContext& context) {
  ASSIGN_OR_RETURN(const Score* definition, FindScore(score, context.task));
  std::vector<double> merits(folds.size());
  RETURN_IF_ERROR(TryParallelFor(folds.size(), [&](size_t fold) -> absl::Status {
    ASSIGN_OR_RETURN(const ModelFit fit, FitEstimator(estimator, data.TakeRows(folds[fold].train),
                                                      context.Inner(fold)));
    ASSIGN_OR_RETURN(const Dataset scores, ApplyStep(*fit.model, data.TakeRows(folds[fold].test)));
    ASSIGN_OR_RETURN(const ScoredRows rows,
                     AnswerScores(PlainOutput(context.task, fit.link), scores, scores.rows()));
    Scorer scorer(rows, context.task);
    const std::optional<double> value = definition->Of(scorer);
    if (!value)
      return InputError(definition->name, " is undefined on an inner fold, because ",
                        definition->undefined_when, ".");
    merits[fold] = definition->Merit(*value);
    return absl::OkStatus();
  }));
  return std::accumulate(merits.begin(), merits.end(), 0.0) / static_cast<double>(folds.size());
}

}  // namespace tabserve
