// Each operation of a formula becomes a kernel of the plan, so nothing is interpreted at run time.
#include <algorithm>
#include <cmath>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/derived/derived.h"
#include "tabserve/runtime/derived/operators.h"
#include "tabserve/runtime/steps/lookup.h"

namespace tabserve {
namespace {

using Operation = fitted::Derive::Operation;

Field NumberFrom(const Field& source) { return DerivedField("", FieldKind::kNumber, {&source, 1}); }

absl::StatusOr<Field> PlanConstant(double constant, Plan& plan) {
  if (!std::isfinite(constant)) return InputError("it has a constant that is not finite");
  const auto fill = [constant](const Block& block) {
    std::ranges::fill(block.output<double>(0), constant);
  };
  return plan.Add({}, {Field()}, fill).front();
}

// A datetime counts as its seconds, and a category of numbers or booleans as its value.
absl::StatusOr<Field> PlanValue(const Field& field, Plan& plan) {
  Field output = NumberFrom(field);
  output.slot = field.slot;
  if (field.kind == FieldKind::kNumber || field.kind == FieldKind::kDatetime) return output;
  if (field.kind != FieldKind::kCategory || field.category_kind == CategoryKind::kTexts) {
    return InputError(Quote(field.name), " is a ", FieldKindName(field.kind),
                      " column, so it has no number to compute with.",
                      field.kind == FieldKind::kCategory
                          ? " Compare it with a value in quotes, as in == 'yes'."
                          : "");
  }
  std::vector<double> numbers;
  for (const std::string& value : *field.values) {
    numbers.push_back(ParseNumber(value).value_or(value == "true" ? 1 : 0));
  }
  output.has_own_gaps = true;
  return PlanLookup<double>(field, output, {numbers, kMissingNumber, kMissingNumber}, plan);
}

absl::StatusOr<Field> PlanHasCode(const Field& field, Code wanted, Plan& plan) {
  RETURN_IF_ERROR(CheckKind(field, FieldKind::kCategory));
  return plan.Map<Code, double>(field, NumberFrom(field), [wanted](Code code) {
    return IsMissing(code) ? kMissingNumber : code == wanted && code >= 0 ? 1.0 : 0.0;
  });
}

absl::StatusOr<Field> PlanIsMissing(const Field& field, Plan& plan) {
  Field output = NumberFrom(field);
  output.MarkComplete();
  const auto test = [](auto cell) { return IsMissing(cell) ? 1.0 : 0.0; };
  if (field.kind == FieldKind::kCategory) return plan.Map<Code, double>(field, output, test);
  if (field.kind == FieldKind::kText)
    return plan.Map<absl::string_view, double>(field, output, test);
  ASSIGN_OR_RETURN(const Field number, PlanValue(field, plan));
  return plan.Map<double, double>(number, output, test);
}

absl::StatusOr<Field> PlanLeaf(const Operation& operation, const Schema& fields, Plan& plan) {
  if (operation.kind() == Operation::CONSTANT) return PlanConstant(operation.constant(), plan);
  RETURN_IF_ERROR(CheckIndex("field", operation.field(), fields.size()));
  const Field& field = fields[operation.field()];
  if (operation.kind() == Operation::FIELD) return PlanValue(field, plan);
  if (operation.kind() == Operation::FIELD_IS_MISSING) return PlanIsMissing(field, plan);
  if (operation.kind() == Operation::FIELD_HAS_CODE)
    return PlanHasCode(field, operation.code(), plan);
  return InputError("it has an operation that this tabserve does not know");
}

absl::StatusOr<Field> PlanOperator(Operator op, Schema& stack, Plan& plan) {
  if (stack.size() < op.operands) return InputError("an operation lacks its operands");
  const auto operands = std::span(stack).last(op.operands);
  Field output = DerivedField("", FieldKind::kNumber, operands);
  output.has_own_gaps |= op.makes_gaps;
  if (op.fills_gaps) {
    output.has_own_gaps = output.may_be_missing();
    output.nulls_from.clear();
  }
  output = plan.Add(operands, {output}, std::move(op.kernel)).front();
  stack.resize(stack.size() - op.operands);
  return output;
}

absl::StatusOr<Field> PlanFormula(const fitted::Derive::Column& column, const Schema& fields,
                                  Plan& plan) {
  RETURN_IF_ERROR(CheckIndex("operation", column.operations_size() - 1, kMostOperations));
  Schema stack;
  for (const Operation& operation : column.operations()) {
    std::optional<Operator> op = FindOperator(operation.kind());
    ASSIGN_OR_RETURN(Field result, op ? PlanOperator(*std::move(op), stack, plan)
                                      : PlanLeaf(operation, fields, plan));
    stack.push_back(std::move(result));
  }
  RETURN_IF_ERROR(CheckCount("results", stack.size(), 1));
  stack[0].name = stack[0].column = column.name();
  return stack[0];
}

}  // namespace

absl::StatusOr<Schema> PlanDerive(const fitted::Derive& derive, const Schema& input, Plan& plan) {
  Schema fields = input;
  for (const fitted::Derive::Column& column : derive.columns()) {
    ASSIGN_OR_RETURN(Field field, Within(Quote(column.name()), PlanFormula(column, fields, plan)));
    fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace tabserve
