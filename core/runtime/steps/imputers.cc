#include "tabserve/runtime/steps/imputers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/steps/fields.h"

namespace tabserve {
namespace {

Field Completed(Field field) {
  field.MarkComplete();
  return field;
}

Field PlanRangeAsGap(const Field& field, double low, double high, Plan& plan) {
  return plan.Map<double, double>(
      field, field, [=](double x) { return x >= low && x <= high ? kMissingNumber : x; });
}

Field PlanNumberFill(const Field& field, double fill, Plan& plan) {
  return plan.AddOne(field, Completed(field),
                     NumberKernel([fill](double x) { return IsMissing(x) ? fill : x; }));
}

bool Suits(CategoryKind kind, const std::string& value) {
  if (kind == CategoryKind::kBooleans) return value == "false" || value == "true";
  return kind == CategoryKind::kTexts || ParseNumber(value).has_value();
}

Field PlanCategoryFill(const Field& field, const std::string& value, Plan& plan) {
  Field filled = Completed(field);
  const Code fill = std::ranges::find(*field.values, value) - field.values->begin();
  if (fill == field.values->size()) {
    std::vector<std::string> values = *field.values;
    values.push_back(value);
    filled.values = ShareValues(values);
    if (!Suits(field.category_kind, value)) filled.category_kind = CategoryKind::kTexts;
  }
  return plan.Map<Code, Code>(field, std::move(filled),
                              [fill](Code code) { return IsMissing(code) ? fill : code; });
}

}  // namespace

Field MissingIndicatorField(const Field& field) {
  return {.name = "missingindicator_" + field.name,
          .encodes_category = true,
          .column = field.column,
          .inputs = field.inputs};
}

absl::Status PlanMissingIndicators(absl::Span<const int32_t> fields, const Schema& input,
                                   Plan& plan, Schema& output) {
  const auto is_gap = [](auto cell) { return IsMissing(cell) ? 1.0 : 0.0; };
  for (const int32_t position : fields) {
    RETURN_IF_ERROR(CheckIndex("field", position, input.size()));
    const Field& field = input[position];
    if (field.kind == FieldKind::kCategory) {
      output.push_back(plan.Map<Code, double>(field, MissingIndicatorField(field), is_gap));
    } else {
      RETURN_IF_ERROR(CheckKind(field, FieldKind::kNumber));
      output.push_back(plan.Map<double, double>(field, MissingIndicatorField(field), is_gap));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Schema> PlanSimpleImputer(const fitted::SimpleImputer& imputer, const Schema& input,
                                         Plan& plan) {
  RETURN_IF_ERROR(CheckCount("numbers to fill in", imputer.fill_numbers_size(),
                             CountFields(input, FieldKind::kNumber)));
  RETURN_IF_ERROR(CheckCount("categories to fill in", imputer.fill_categories_size(),
                             CountFields(input, FieldKind::kCategory)));
  auto number = imputer.fill_numbers().begin();
  auto category = imputer.fill_categories().begin();
  Schema with_gaps = input;
  Schema output;
  for (Field& field : with_gaps) {
    if (field.kind == FieldKind::kIndicators) {
      output.push_back(field);
    } else if (field.kind == FieldKind::kCategory) {
      output.push_back(PlanCategoryFill(field, *category++, plan));
    } else {
      RETURN_IF_ERROR(CheckKind(field, FieldKind::kNumber));
      if (!std::isfinite(*number)) return InputError("it fills in a number that is not finite");
      if (imputer.has_missing_number()) {
        field = PlanRangeAsGap(field, imputer.missing_number(), imputer.missing_number(), plan);
      }
      output.push_back(PlanNumberFill(field, *number++, plan));
    }
  }
  RETURN_IF_ERROR(PlanMissingIndicators(imputer.indicated_fields(), with_gaps, plan, output));
  return output;
}

absl::StatusOr<Schema> PlanRequireComplete(const fitted::RequireComplete& requirement,
                                           const Schema& input, Plan& plan) {
  Schema output = input;
  for (const int32_t position : requirement.fields()) {
    RETURN_IF_ERROR(CheckIndex("field", position, input.size()));
    plan.RequireComplete(output[position]);
    output[position].MarkComplete();
  }
  return output;
}

absl::StatusOr<Schema> PlanMarkMissing(const fitted::MarkMissing& marking, const Schema& input,
                                       Plan& plan) {
  Schema output = input;
  for (const int32_t position : marking.fields()) {
    RETURN_IF_ERROR(CheckIndex("field", position, input.size()));
    RETURN_IF_ERROR(CheckKind(input[position], FieldKind::kNumber));
    output[position] = PlanRangeAsGap(input[position], marking.low(), marking.high(), plan);
    output[position].has_own_gaps = true;
  }
  return output;
}

}  // namespace tabserve
