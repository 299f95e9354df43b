#include "tabserve/runtime/steps/encoders.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/runtime/contract/vocabulary.h"
#include "tabserve/runtime/steps/fields.h"
#include "tabserve/runtime/steps/lookup.h"

namespace tabserve {
namespace {

Field PlanRecoding(const Field& input, const Field& output, const Vocabulary& vocabulary,
                   Plan& plan) {
  std::vector<Code> codes;
  for (const std::string& value : *input.values) codes.push_back(vocabulary.FindText(value));
  if (std::ranges::equal(codes, std::views::iota(0, static_cast<Code>(codes.size()))))
    return output;
  if (std::ranges::count(codes, kUnknownCode) > 0) {
    // Cells that arrive unknown are counted where they became so.
    plan.CountUnknown(PlanLookup<Code>(input, output, {codes, kMissingCode, kMissingCode}, plan));
  }
  return PlanLookup<Code>(input, output, {codes, kMissingCode, kUnknownCode}, plan);
}

absl::StatusOr<Field> PlanCategories(const Field& input, const fitted::Categories& categories,
                                     Plan& plan) {
  ASSIGN_OR_RETURN(Vocabulary created, Vocabulary::Create(categories));
  const auto vocabulary = std::make_shared<const Vocabulary>(std::move(created));
  Field output = input;
  output.kind = FieldKind::kCategory;
  output.values = vocabulary->values();
  output.category_kind = vocabulary->kind();
  if (input.kind == FieldKind::kCategory) return PlanRecoding(input, output, *vocabulary, plan);

  if (input.kind == FieldKind::kText) {
    output = plan.Map<absl::string_view, Code>(input, output, [vocabulary](absl::string_view text) {
      return IsMissing(text) ? kMissingCode : vocabulary->FindText(text);
    });
  } else {
    RETURN_IF_ERROR(CheckKind(input, FieldKind::kNumber));
    if (vocabulary->kind() != CategoryKind::kNumbers) {
      return InputError("it lists texts as the values of a number column");
    }
    output = plan.Map<double, Code>(input, output, [vocabulary](double number) {
      return IsMissing(number) ? kMissingCode : vocabulary->FindNumber(number);
    });
  }
  plan.CountUnknown(output);
  return output;
}

absl::Status PlanGroup(const fitted::OneHotEncoder::Group& group, const Field& field, Plan& plan,
                       Schema& output) {
  RETURN_IF_ERROR(CheckCount("positions", group.positions_size(), field.values->size()));
  const CodeTable<Code> table = {
      .by_code = group.positions(),
      .missing = group.has_missing_position() ? group.missing_position() : kNoIndicator,
      .unknown = group.has_unknown_position() ? group.unknown_position() : kNoIndicator};
  const auto check = [&](Code position) {
    if (position == kNoIndicator) return absl::OkStatus();
    return CheckIndex("indicator", position, group.indicators_size());
  };
  for (const Code position : table.by_code) RETURN_IF_ERROR(check(position));
  RETURN_IF_ERROR(check(table.missing));
  RETURN_IF_ERROR(check(table.unknown));

  if (!group.has_missing_position()) plan.RequireComplete(field);
  if (!group.has_unknown_position()) plan.RequireKnown(field);
  if (!group.indicators().empty()) {
    output.push_back(PlanLookup(field, AsIndicators(field, group.indicators()), table, plan));
  }
  return absl::OkStatus();
}

absl::StatusOr<Field> PlanFeature(const fitted::CategoryLookup::Feature& feature,
                                  const Field& field, Plan& plan) {
  RETURN_IF_ERROR(CheckCount("numbers", feature.numbers_size(), field.values->size()));
  const CodeTable<double> table = {
      .by_code = feature.numbers(),
      .missing = feature.has_missing() ? feature.missing() : kMissingNumber,
      .unknown = feature.unknown()};
  Field output = AsNumber(field);
  output.name += feature.suffix();
  if (!IsMissing(table.missing)) output.MarkComplete();
  output.has_own_gaps |= IsMissing(table.unknown) ||
                         std::ranges::any_of(table.by_code, [](double x) { return IsMissing(x); });
  return PlanLookup(field, std::move(output), table, plan);
}

// Calls `encode(part, field, output)` for each category field with the next of `parts`.
template <typename Parts, typename Encode>
absl::StatusOr<Schema> EncodeCategories(const Parts& parts, const Schema& input, Encode encode) {
  RETURN_IF_ERROR(CheckCount("encodings", parts.size(), CountFields(input, FieldKind::kCategory)));
  Schema output;
  auto part = parts.begin();
  for (const Field& field : input) {
    if (field.kind == FieldKind::kCategory) {
      RETURN_IF_ERROR(encode(*part++, field, output));
    } else {
      output.push_back(field);
    }
  }
  return output;
}

}  // namespace

absl::StatusOr<Schema> PlanCategorize(const fitted::Categorize& categorize, const Schema& input,
                                      Plan& plan) {
  Schema output = input;
  for (const auto& column : categorize.columns()) {
    RETURN_IF_ERROR(CheckIndex("field", column.field(), input.size()));
    ASSIGN_OR_RETURN(output[column.field()],
                     PlanCategories(input[column.field()], column.categories(), plan));
  }
  return output;
}

absl::StatusOr<Schema> PlanOneHotEncoder(const fitted::OneHotEncoder& encoder, const Schema& input,
                                         Plan& plan) {
  return EncodeCategories(encoder.groups(), input,
                          [&](const auto& group, const Field& field, Schema& output) {
                            return PlanGroup(group, field, plan, output);
                          });
}

absl::StatusOr<Schema> PlanCategoryLookup(const fitted::CategoryLookup& lookup, const Schema& input,
                                          Plan& plan) {
  const auto encode = [&](const auto& column, const Field& field, Schema& output) -> absl::Status {
    if (lookup.refuse_unknown()) plan.RequireKnown(field);
    for (const auto& feature : column.features()) {
      ASSIGN_OR_RETURN(output.emplace_back(), PlanFeature(feature, field, plan));
    }
    return absl::OkStatus();
  };
  return EncodeCategories(lookup.columns(), input, encode);
}

}  // namespace tabserve
