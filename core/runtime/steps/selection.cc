#include "tabserve/runtime/steps/selection.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/runtime/steps/lookup.h"

namespace tabserve {
namespace {

Field PlanSmallerGroup(const Field& group, absl::Span<const bool> kept, Plan& plan) {
  std::vector<std::string> indicators;
  std::vector<Code> positions;
  for (size_t i = 0; i < kept.size(); ++i) {
    positions.push_back(kept[i] ? static_cast<Code>(indicators.size()) : kNoIndicator);
    if (kept[i]) indicators.push_back((*group.values)[i]);
  }
  return PlanLookup<Code>(group, AsIndicators(group, indicators),
                          {positions, kNoIndicator, kNoIndicator}, plan);
}

}  // namespace

absl::StatusOr<Schema> PlanFeatureSelection(const fitted::FeatureSelection& selection,
                                            const Schema& input, Plan& plan) {
  RETURN_IF_ERROR(CheckCount("choices", selection.kept_size(), FeatureCount(input)));
  absl::Span<const bool> left = selection.kept();
  Schema output;
  for (const Field& field : input) {
    const absl::Span<const bool> kept = left.first(field.width());
    left.remove_prefix(field.width());
    const size_t count = std::ranges::count(kept, true);
    if (count == 0) continue;
    output.push_back(count == field.width() ? field : PlanSmallerGroup(field, kept, plan));
  }
  return output;
}

}  // namespace tabserve
