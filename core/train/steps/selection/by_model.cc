#include "tabserve/train/steps/selection/by_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/strings/str_split.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/pipeline/estimator.h"
#include "tabserve/train/scores/scores.h"
#include "tabserve/train/splits/inner.h"
#include "tabserve/train/steps/quantiles.h"
#include "tabserve/train/steps/selection/choice.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/linear.pb.h"

namespace tabserve {
namespace {

using Cutoff = spec::SelectFromModel::Cutoff;
using Sequential = spec::SequentialFeatureSelector;

// Between 1 and `total`.
size_t Resolve(const spec::FeatureCount& wanted, size_t total, size_t by_default) {
  const size_t count = wanted.has_count()   ? wanted.count()
                       : wanted.has_share() ? static_cast<size_t>(wanted.share() * total)
                                            : by_default;
  return std::clamp<size_t>(count, 1, total);
}

size_t CountToKeep(const spec::Rfe& settings, const Schema& input) {
  const size_t total = FeatureCount(input);
  return Resolve(settings.n_features_to_select(), total, total / 2);
}

// Where the rounds end, unless `tol` stops them sooner.
size_t CountToKeep(const Sequential& settings, const Schema& input) {
  const size_t total = FeatureCount(input);
  const size_t rounds = settings.has_tol() ? total - 1 : total / 2;
  return Resolve(settings.n_features_to_select(), total,
                 settings.direction() == Sequential::BACKWARD ? total - rounds : rounds);
}

std::vector<int> AllFeatures(const Schema& schema) {
  std::vector<int> features(FeatureCount(schema));
  std::iota(features.begin(), features.end(), 0);
  return features;
}

absl::StatusOr<Dataset> WithOnly(std::span<const int> features, const Dataset& data) {
  return ApplyStep(Keeping(features, FeatureCount(data.schema)), data);
}

absl::Status NoImportancesError() {
  return InputError("its estimator has no feature importances. Use a linear model or trees, or ",
                    "sequential_feature_selector, which takes any model.");
}

absl::Status PreviewImportances(const spec::Step& estimator, const Schema& input,
                                PreviewContext& context) {
  const bool has_kernel = estimator.has_svc() && estimator.svc().kernel() != spec::Svc::LINEAR;
  if (has_kernel || estimator.has_k_neighbors()) return NoImportancesError();
  return PreviewEstimator(estimator, input, context);
}

absl::StatusOr<ModelFit> FitForImportances(const spec::Step& estimator, const Dataset& data,
                                           const FitContext& context) {
  ASSIGN_OR_RETURN(ModelFit fit, FitEstimator(estimator, data, context));
  if (fit.importances.empty()) return NoImportancesError();
  return fit;
}

// A threshold such as 1.25*mean.
struct Multiple {
  double factor = 1;
  bool is_of_median = false;
};

absl::StatusOr<Multiple> MultipleOf(const Cutoff& cutoff) {
  if (!cutoff.has_multiple()) return Multiple{1, cutoff.statistic() == Cutoff::MEDIAN};
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(cutoff.multiple(), absl::MaxSplits('*', 1));
  const std::optional<double> factor = ParseNumber(TrimSpaces(parts.first));
  const absl::string_view statistic = TrimSpaces(parts.second);
  if (factor && (statistic == "mean" || statistic == "median")) {
    return Multiple{*factor, statistic == "median"};
  }
  return InputError("'threshold' takes mean, median, a multiple such as 1.25*mean, or a number, ",
                    "but it is ", Quote(cutoff.multiple()), ".");
}

absl::StatusOr<double> LeastImportanceKept(const Cutoff& cutoff, const ModelFit& fit) {
  constexpr double kNotZero = 1e-5;
  if (cutoff.has_importance()) return cutoff.importance();
  if (!cutoff.has_statistic() && !cutoff.has_multiple() && fit.is_sparse) return kNotZero;
  ASSIGN_OR_RETURN(const Multiple multiple, MultipleOf(cutoff));
  if (multiple.is_of_median) return multiple.factor * Percentile(fit.importances, 50);
  // The mean of equal numbers can round to more than each.
  return multiple.factor * std::min(MeanOf(fit.importances), std::ranges::max(fit.importances));
}

// scikit-learn eliminates by the Euclidean length of a feature's coefficients over the classes,
// where it selects by the sum of their sizes.
std::vector<double> ImportancesForElimination(const ModelFit& fit) {
  const auto* linear = dynamic_cast<const fitted::LinearModel*>(fit.model.get());
  if (linear == nullptr) return fit.importances;
  std::vector<double> lengths(fit.importances.size());
  for (int i = 0; i < linear->coefficients_size(); ++i) {
    double& length = lengths[i % lengths.size()];
    length = std::hypot(length, linear->coefficients(i));
  }
  return lengths;
}

const std::string& ScoreOf(const Sequential& settings, const Task& task) {
  return settings.has_scoring() ? settings.scoring() : task.selecting_score;
}

// `features` without `feature` if they hold it, and otherwise with it.
std::vector<int> Toggled(std::vector<int> features, int feature) {
  if (std::erase(features, feature) == 0) features.push_back(feature);
  return features;
}

}  // namespace

absl::StatusOr<Schema> PreviewSelectFromModel(const spec::SelectFromModel& settings,
                                              const Schema& input, PreviewContext& context) {
  RETURN_IF_ERROR(PreviewImportances(settings.estimator(), input, context));
  RETURN_IF_ERROR(MultipleOf(settings.threshold()).status());
  return PreviewKeeping(1, input);
}

absl::StatusOr<StepFit> FitSelectFromModel(const spec::SelectFromModel& settings,
                                           const Dataset& data, const FitContext& context) {
  ASSIGN_OR_RETURN(const ModelFit fit, FitForImportances(settings.estimator(), data, context));
  ASSIGN_OR_RETURN(const double least, LeastImportanceKept(settings.threshold(), fit));
  std::vector<int> kept = AllFeatures(data.schema);
  std::erase_if(kept, [&](int feature) { return fit.importances[feature] < least; });
  if (settings.has_max_features() && kept.size() > settings.max_features()) {
    std::ranges::stable_sort(kept, std::greater(), [&](int each) { return fit.importances[each]; });
    kept.resize(settings.max_features());
  }
  return FinishSelection(Keeping(kept, fit.importances.size()), fit.importances, context);
}

absl::StatusOr<Schema> PreviewRfe(const spec::Rfe& settings, const Schema& input,
                                  PreviewContext& context) {
  RETURN_IF_ERROR(PreviewImportances(settings.estimator(), input, context));
  return PreviewKeeping(CountToKeep(settings, input), input);
}

absl::StatusOr<StepFit> FitRfe(const spec::Rfe& settings, const Dataset& data,
                               const FitContext& context) {
  std::vector<int> kept = AllFeatures(data.schema);
  const size_t total = kept.size();
  const size_t wanted = CountToKeep(settings, data.schema);
  std::vector<double> last_importances(total, kMissingNumber);
  std::vector<int> rounds_survived(total);
  int rounds = 0;
  for (; kept.size() > wanted; ++rounds) {
    ASSIGN_OR_RETURN(const Dataset rows, WithOnly(kept, data));
    ASSIGN_OR_RETURN(const ModelFit fit,
                     FitForImportances(settings.estimator(), rows, context.Inner(rounds)));
    const std::vector<double> importances = ImportancesForElimination(fit);
    for (size_t i = 0; i < kept.size(); ++i) last_importances[kept[i]] = importances[i];
    const size_t removed = std::min(Resolve(settings.step(), total, 1), kept.size() - wanted);
    const std::vector<int> order = AscendingOrder(importances);
    for (size_t i = 0; i < removed; ++i) kept[order[i]] = -1;
    std::erase(kept, -1);
    for (const int feature : kept) ++rounds_survived[feature];
  }
  fitted::FeatureSelection selection = Keeping(kept, total);
  for (const int survived : rounds_survived) selection.add_ranks(1 + rounds - survived);
  return FinishSelection(std::move(selection), last_importances, context);
}

absl::StatusOr<Schema> PreviewSequentialFeatureSelector(const Sequential& settings,
                                                        const Schema& input,
                                                        PreviewContext& context) {
  RETURN_IF_ERROR(PreviewEstimator(settings.estimator(), input, context));
  if (settings.has_scoring()) RETURN_IF_ERROR(FindScore(settings.scoring(), context.task).status());
  const spec::FeatureCount& wanted = settings.n_features_to_select();
  if (settings.has_tol() && (wanted.has_count() || wanted.has_share())) {
    return InputError(
        "tol has no effect unless n_features_to_select is auto. Remove one of the two.");
  }
  return PreviewKeeping(settings.has_tol() ? 1 : CountToKeep(settings, input), input);
}

absl::StatusOr<StepFit> FitSequentialFeatureSelector(const Sequential& settings,
                                                     const Dataset& data,
                                                     const FitContext& context) {
  ASSIGN_OR_RETURN(const std::vector<Split> folds,
                   InnerFolds(*data.facts, context.task, settings.cv(), std::nullopt));
  std::vector<int> candidates = AllFeatures(data.schema);
  std::vector<int> kept;
  if (settings.direction() == Sequential::BACKWARD) kept = candidates;
  std::vector<double> last_scores(candidates.size(), kMissingNumber);
  double score_so_far = -std::numeric_limits<double>::infinity();
  while (kept.size() != CountToKeep(settings, data.schema)) {
    RETURN_IF_ERROR(TryParallelFor(candidates.size(), [&](size_t i) -> absl::Status {
      ASSIGN_OR_RETURN(const Dataset rows, WithOnly(Toggled(kept, candidates[i]), data));
      ASSIGN_OR_RETURN(last_scores[candidates[i]],
                       CrossValidateEstimator(settings.estimator(), rows, folds,
                                              ScoreOf(settings, context.task), context.Inner(0)));
      return absl::OkStatus();
    }));
    const int best = std::ranges::max(candidates, {}, [&](int each) { return last_scores[each]; });
    if (settings.has_tol() && last_scores[best] - score_so_far < settings.tol()) break;
    score_so_far = last_scores[best];
    kept = Toggled(std::move(kept), best);
    std::erase(candidates, best);
  }
  return FinishSelection(Keeping(kept, last_scores.size()), last_scores, context);
}

}  // namespace tabserve
