#include "tabserve/train/steps/selection/univariate.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tabserve/base/status.h"
#include "tabserve/train/steps/quantiles.h"
#include "tabserve/train/steps/selection/choice.h"
#include "tabserve/train/steps/selection/f_tests.h"

namespace tabserve {
namespace {

template <typename Settings>
absl::StatusOr<spec::ScoreFunction> ScoreFunctionOf(const Settings& settings, const Task& task) {
  if (!settings.has_score_func())
    return task.is_classification() ? spec::F_CLASSIF : spec::F_REGRESSION;
  if (settings.score_func() == spec::F_CLASSIF && !task.is_classification()) {
    return InputError("f_classif needs classes, but the target is a number. Use f_regression.");
  }
  return settings.score_func();
}

size_t CountToKeep(const spec::SelectKBest& settings, size_t features) {
  constexpr size_t kDefault = 10;
  if (settings.k().has_rule()) return features;
  return std::min(features, settings.k().has_count() ? settings.k().count() : kDefault);
}

size_t CountToKeep(const spec::SelectPercentile& settings, size_t features) {
  return static_cast<size_t>(static_cast<double>(features) * settings.percentile() / 100);
}

// Of equal scores, the later feature stays.
std::vector<int> Choose(const spec::SelectKBest& settings, std::span<const double> scores) {
  const std::vector<int> order = AscendingOrder(scores);
  return {order.end() - CountToKeep(settings, scores.size()), order.end()};
}

// Of scores on the cut, the earlier feature stays.
std::vector<int> Choose(const spec::SelectPercentile& settings, std::span<const double> scores) {
  const double cut = Percentile(scores, 100 - settings.percentile());
  const size_t wanted = std::max<size_t>(CountToKeep(settings, scores.size()), 1);
  std::vector<int> kept;
  for (int feature = 0; feature < scores.size(); ++feature) {
    if (scores[feature] > cut) kept.push_back(feature);
  }
  for (int feature = 0; feature < scores.size() && kept.size() < wanted; ++feature) {
    if (scores[feature] == cut) kept.push_back(feature);
  }
  return kept;
}

template <typename Settings>
absl::StatusOr<Schema> Preview(const Settings& settings, const Schema& input, const Task& task) {
  RETURN_IF_ERROR(ScoreFunctionOf(settings, task).status());
  return PreviewKeeping(std::max<size_t>(CountToKeep(settings, FeatureCount(input)), 1), input);
}

template <typename Settings>
absl::StatusOr<StepFit> Fit(const Settings& settings, const Dataset& data,
                            const FitContext& context) {
  ASSIGN_OR_RETURN(const spec::ScoreFunction function, ScoreFunctionOf(settings, context.task));
  const FTests tests = function == spec::F_CLASSIF
                           ? TestAgainstClasses(data, context.task.class_count())
                           : TestAgainstNumber(data);
  std::vector<double> comparable;
  for (const double score : tests.scores) {
    comparable.push_back(std::isnan(score) ? -1
                                           : std::min(score, std::numeric_limits<double>::max()));
  }
  fitted::FeatureSelection selection = Keeping(Choose(settings, comparable), comparable.size());
  selection.mutable_p_values()->Add(tests.p_values.begin(), tests.p_values.end());
  return FinishSelection(std::move(selection), tests.scores, context);
}

}  // namespace

absl::StatusOr<Schema> PreviewSelectKBest(const spec::SelectKBest& settings, const Schema& input,
                                          PreviewContext& context) {
  return Preview(settings, input, context.task);
}

absl::StatusOr<StepFit> FitSelectKBest(const spec::SelectKBest& settings, const Dataset& data,
                                       const FitContext& context) {
  return Fit(settings, data, context);
}

absl::StatusOr<Schema> PreviewSelectPercentile(const spec::SelectPercentile& settings,
                                               const Schema& input, PreviewContext& context) {
  return Preview(settings, input, context.task);
}

absl::StatusOr<StepFit> FitSelectPercentile(const spec::SelectPercentile& settings,
                                            const Dataset& data, const FitContext& context) {
  return Fit(settings, data, context);
}

}  // namespace tabserve
