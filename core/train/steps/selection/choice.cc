#include "tabserve/train/steps/selection/choice.h"

#include <algorithm>
#include <numeric>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/steps/settings.h"

namespace tabserve {

std::vector<int> AscendingOrder(std::span<const double> scores) {
  std::vector<int> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int position) { return scores[position]; });
  return order;
}

fitted::FeatureSelection Keeping(std::span<const int> features, size_t total) {
  fitted::FeatureSelection selection;
  selection.mutable_kept()->Resize(total, false);
  for (const int feature : features) selection.set_kept(feature, true);
  return selection;
}

absl::StatusOr<Schema> PreviewKeeping(size_t count, const Schema& input) {
  std::vector<int> first(std::min(count, FeatureCount(input)));
  std::iota(first.begin(), first.end(), 0);
  return SchemaAfter(Keeping(first, FeatureCount(input)), input);
}

absl::StatusOr<StepFit> FinishSelection(fitted::FeatureSelection selection,
                                        std::span<const double> scores, const FitContext& context) {
  const std::string total = Counted(selection.kept_size(), "feature");
  const size_t kept = std::ranges::count(selection.kept(), true);
  if (kept == 0) return InputError("it keeps none of the ", total, ". Make it less strict.");
  context.Note(absl::StrCat("kept ", kept, " of ", total, "."));
  selection.mutable_scores()->Add(scores.begin(), scores.end());
  return StepFit{{Share(std::move(selection))}};
}

}  // namespace tabserve
