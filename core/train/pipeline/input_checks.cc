#include "tabserve/train/pipeline/input_checks.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/text.h"
#include "tabserve/train/learners.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/spec/steps.h"

namespace tabserve {
namespace {

struct KindRule {
  Takes flag;
  absl::string_view remedy;
};

KindRule RuleFor(FieldKind kind) {
  switch (kind) {
    case FieldKind::kCategory:
      return {kTakesCategories, "Put an encoder, such as one_hot_encoder, before this step"};
    case FieldKind::kText:
      return {kTakesTextsAndDatetimes,
              "Make it a category under 'types', or take a part of it with regex_extract"};
    case FieldKind::kDatetime:
      return {kTakesTextsAndDatetimes, "Take numbers from it with datetime_parts"};
    default:
      return {kTakesNumbers, "Make it a category under 'types'"};
  }
}

absl::Status CheckComplete(const Dataset& data, size_t position) {
  const Field& field = data.schema[position];
  size_t gaps = 0;
  if (field.kind == FieldKind::kNumber) {
    const auto cells = data.cells<double>(position);
    // Only a finite number times 0 is a number, and this form vectorizes.
    if (std::ranges::count_if(cells, [](double cell) { return IsMissing(cell * 0); }) == 0)
      return absl::OkStatus();
    if (std::ranges::any_of(cells, [](double cell) { return std::isinf(cell); })) {
      return InputError("an earlier step made ", Quote(field.name),
                        " infinite. Scale it down before that step.");
    }
  } else if (!field.may_be_missing()) {
    return absl::OkStatus();
  }
  for (size_t row = 0; row < data.rows(); ++row) gaps += data.IsMissingAt(position, row) ? 1 : 0;
  if (gaps == 0) return absl::OkStatus();
  return MissingValuesError(field.name, absl::StrCat(gaps, " among the rows being fitted"));
}

}  // namespace

absl::StatusOr<const Learner*> LearnerOf(const spec::Step& step) {
  const Learner* learner = FindLearner(SettingsOf(step).GetDescriptor());
  if (learner == nullptr) return InputError(KindOf(step), " cannot stand here.");
  return learner;
}

bool IsModel(const spec::Step& step) {
  const Learner* learner = FindLearner(SettingsOf(step).GetDescriptor());
  return learner != nullptr && learner->fit_models != nullptr;
}

absl::Status CheckKinds(const Learner& learner, const Schema& input) {
  if (FeatureCount(input) == 0)
    return InputError("no column reaches it. Check the steps before it.");
  for (const Field& field : input) {
    const KindRule rule = RuleFor(field.kind);
    if ((learner.takes & rule.flag) != 0) continue;
    return InputError("it cannot take ", Quote(field.name), ", which is a ",
                      FieldKindName(field.kind), " column. ", rule.remedy,
                      ", or keep it from this step with a column_transformer or 'drop'.");
  }
  return absl::OkStatus();
}

absl::Status CheckCells(const Learner& learner, const Dataset& data) {
  RETURN_IF_ERROR(CheckKinds(learner, data.schema));
  if (data.rows() == 0) return InputError("no row reaches it. Check the steps before it.");
  if ((learner.takes & kTakesMissing) != 0) return absl::OkStatus();
  return TryParallelFor(data.schema.size(),
                        [&](size_t field) { return CheckComplete(data, field); });
}

absl::Status MissingValuesError(absl::string_view column, absl::string_view gaps) {
  return InputError(
      "it cannot take missing values, but ", Quote(column), " has ", gaps,
      ". Put an imputer, such as simple_imputer, before this step, or drop the column.");
}

}  // namespace tabserve
