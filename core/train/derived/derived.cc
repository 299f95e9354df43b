// These steps learn next to nothing from the rows: fitting resolves names, and so does a preview.
#include "tabserve/train/derived/derived.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/derived/formula.h"
#include "tabserve/train/derived/names.h"
#include "tabserve/train/steps/categorize.h"

namespace tabserve {
namespace {

// The fields that a fitted step would make.
absl::StatusOr<Schema> OutputOf(const google::protobuf::Message& fitted, Schema input) {
  Plan plan(input);
  ASSIGN_OR_RETURN(Schema output, PlanStep(fitted, input, plan));
  RETURN_IF_ERROR(CheckNewNames(output, input.size()));
  return output;
}

absl::StatusOr<fitted::Derive> Resolve(const spec::Derive& settings, Schema fields,
                                       std::vector<std::string>& doubts) {
  fitted::Derive step;
  for (const spec::Derive::Entry& entry : settings.formulas()) {
    ASSIGN_OR_RETURN(Formula formula,
                     Within(Quote(entry.key()), ParseFormula(entry.value(), fields)));
    formula.column.set_name(entry.key());
    *step.add_columns() = std::move(formula.column);
    doubts.insert(doubts.end(), formula.doubts.begin(), formula.doubts.end());
    fields.push_back({.name = entry.key()});
  }
  return step;
}

absl::StatusOr<fitted::RegexExtract> Resolve(const spec::RegexExtract& settings,
                                             const Schema& input) {
  // A category would not do, since it forgets the text of a value that training did not see.
  ASSIGN_OR_RETURN(const int field, FindField(settings.column(), FieldKind::kText, input));
  fitted::RegexExtract step;
  step.set_field(field);
  step.set_pattern(settings.pattern());
  step.set_output(settings.output());
  step.set_as_number(settings.type() == spec::RegexExtract::NUMBER);
  return step;
}

absl::Status ResolveParts(const spec::DatetimeParts& settings, fitted::DatetimeParts& step) {
  using Parts = fitted::DatetimeParts;
  const bool has_holidays = !settings.holidays().empty();
  step.mutable_parts()->CopyFrom(settings.parts());
  if (settings.parts().empty()) {
    for (const auto part :
         {Parts::YEAR, Parts::MONTH, Parts::DAY, Parts::WEEKDAY, Parts::HOUR, Parts::WEEKEND}) {
      step.add_parts(part);
    }
    if (has_holidays) step.add_parts(Parts::HOLIDAY);
  }
  if (has_holidays != (std::ranges::count(step.parts(), Parts::HOLIDAY) > 0)) {
    return InputError(
        "the part 'holiday' and the list 'holidays' go together. Give both or neither.");
  }
  for (const std::string& text : settings.holidays()) {
    const std::optional<double> seconds = ParseDatetime(text, "");
    if (!seconds || std::fmod(*seconds, 86400) != 0) {
      return InputError("the holiday ", Quote(text), " is not a date. Write it as 2024-12-25.");
    }
    step.add_holidays(static_cast<int32_t>(*seconds / 86400));
  }
  return absl::OkStatus();
}

absl::StatusOr<fitted::DatetimeParts> Resolve(const spec::DatetimeParts& settings,
                                              const Schema& input) {
  fitted::DatetimeParts step;
  for (const std::string& name : settings.column()) {
    ASSIGN_OR_RETURN(const int field, FindField(name, FieldKind::kDatetime, input));
    step.add_fields(field);
  }
  for (int field = 0; settings.column().empty() && field < std::ssize(input); ++field) {
    if (input[field].kind == FieldKind::kDatetime) step.add_fields(field);
  }
  if (step.fields().empty()) {
    return InputError("no datetime column reaches it. Give a column that type under 'types'.");
  }
  RETURN_IF_ERROR(ResolveParts(settings, step));
  return step;
}

bool IsAllMissing(const Dataset& data, size_t field) {
  for (size_t row = 0; row < data.rows(); ++row) {
    if (!data.IsMissingAt(field, row)) return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<Schema> PreviewDerive(const spec::Derive& settings, const Schema& input,
                                     PreviewContext&) {
  std::vector<std::string> doubts;
  ASSIGN_OR_RETURN(const fitted::Derive step, Resolve(settings, input, doubts));
  return OutputOf(step, input);
}

absl::StatusOr<StepFit> FitDerive(const spec::Derive& settings, const Dataset& data,
                                  const FitContext& context) {
  std::vector<std::string> doubts;
  ASSIGN_OR_RETURN(fitted::Derive step, Resolve(settings, data.schema, doubts));
  for (const std::string& doubt : doubts) context.Warn(doubt);
  return StepFit{{Share(std::move(step))}};
}

absl::StatusOr<Schema> PreviewRegexExtract(const spec::RegexExtract& settings, const Schema& input,
                                           PreviewContext&) {
  ASSIGN_OR_RETURN(const fitted::RegexExtract step, Resolve(settings, input));
  ASSIGN_OR_RETURN(Schema output, OutputOf(step, input));
  if (step.as_number()) return output;
  output.back().kind = FieldKind::kCategory;
  output.back().values = ShareValues(std::vector<std::string>());
  return output;
}

absl::StatusOr<StepFit> FitRegexExtract(const spec::RegexExtract& settings, const Dataset& data,
                                        const FitContext& context) {
  ASSIGN_OR_RETURN(const fitted::RegexExtract step, Resolve(settings, data.schema));
  StepFit fit{{Share(step)}};
  ASSIGN_OR_RETURN(fit.rows, ApplyStep(step, data));
  const int output = static_cast<int>(data.schema.size());
  if (IsAllMissing(*fit.rows, output)) {
    context.Warn(absl::StrCat("The pattern finds nothing in ", Quote(settings.column()), ", so ",
                              Quote(settings.output()), " is missing in every training row."));
  }
  if (step.as_number()) return fit;
  fit.steps.push_back(Share(LearnCategories(*fit.rows, {&output, 1})));
  ASSIGN_OR_RETURN(fit.rows, ApplyStep(*fit.steps.back(), *fit.rows));
  return fit;
}

absl::StatusOr<Schema> PreviewDatetimeParts(const spec::DatetimeParts& settings,
                                            const Schema& input, PreviewContext&) {
  ASSIGN_OR_RETURN(const fitted::DatetimeParts step, Resolve(settings, input));
  return OutputOf(step, input);
}

absl::StatusOr<StepFit> FitDatetimeParts(const spec::DatetimeParts& settings, const Dataset& data,
                                         const FitContext&) {
  ASSIGN_OR_RETURN(fitted::DatetimeParts step, Resolve(settings, data.schema));
  return StepFit{{Share(std::move(step))}};
}

}  // namespace tabserve
