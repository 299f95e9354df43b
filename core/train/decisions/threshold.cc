#include "tabserve/train/decisions/threshold.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "absl/strings/str_format.h"

#include "tabserve/base/status.h"
#include "tabserve/train/scores/scorer.h"

namespace tabserve {
namespace {

using Rule = spec::Threshold::Rule;

double PrecisionAt(const Cut& cut) {
  return cut.true_positives > 0 ? cut.true_positives / (cut.true_positives + cut.false_positives)
                                : 0;
}

// Higher is better. Empty if the cut breaks the rule.
std::optional<double> MeritOf(const Cut& cut, const Cut& all, const Rule& rule) {
  const double recall = cut.true_positives / all.true_positives;
  const double missed = all.true_positives - cut.true_positives;
  switch (rule.goal_case()) {
    case Rule::kMinRecall:
      return recall >= rule.min_recall() ? std::optional(PrecisionAt(cut)) : std::nullopt;
    case Rule::kMinPrecision:
      return PrecisionAt(cut) >= rule.min_precision() ? std::optional(recall) : std::nullopt;
    case Rule::kCost:
      return -(rule.cost().fp() * cut.false_positives + rule.cost().fn() * missed);
    default:
      if (rule.maximize() == Rule::BALANCED_ACCURACY)
        return recall - cut.false_positives / all.false_positives;
      return 2 * cut.true_positives / (2 * cut.true_positives + cut.false_positives + missed);
  }
}

}  // namespace

absl::StatusOr<double> TuneThreshold(const Rule& rule, const ScoredRows& rows, const Task& task) {
  Scorer scorer(rows, task);
  const std::span<const Cut> found = scorer.Cuts(task.positive_class);
  const Cut all = found.back();
  if (all.true_positives == 0 || all.false_positives == 0) {
    return InputError("the out-of-fold rows hold only one class, so no threshold can be tuned.");
  }
  // Calling no row positive can be the cheapest choice.
  std::vector<Cut> cuts = {
      {std::nextafter(found[0].threshold, std::numeric_limits<double>::infinity()), 0, 0}};
  cuts.insert(cuts.end(), found.begin(), found.end());
  const auto merit = [&](const Cut& cut) { return MeritOf(cut, all, rule); };
  const auto best = std::ranges::max_element(cuts, {}, merit);
  if (!merit(*best)) {
    return InputError(absl::StrFormat(
        "no threshold reaches a precision of %g out of fold; the best is %.3g. "
        "Lower min_precision.",
        rule.min_precision(), PrecisionAt(std::ranges::max(cuts, {}, PrecisionAt))));
  }
  if (best + 1 == cuts.end()) return best->threshold;
  const double halfway = std::midpoint(best->threshold, best[1].threshold);
  return halfway > best[1].threshold ? halfway : best->threshold;
}

}  // namespace tabserve
