#include "tabserve/runtime/plan/plan.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {

Plan::Plan(Schema& input) : input_count_(input.size()) {
  for (Field& field : input) {
    field.slot = static_cast<Slot>(slot_kinds_.size());
    slot_kinds_.push_back(field.kind);
  }
}

Schema Plan::Add(std::span<const Field> inputs, Schema outputs, Kernel kernel,
                 double nanoseconds_per_row) {
  constexpr double kNanosecondsPerCell = 0.3;
  if (nanoseconds_per_row == 0) {
    nanoseconds_per_row = kNanosecondsPerCell * static_cast<double>(inputs.size() + outputs.size());
  }
  Operation operation{.kernel = std::move(kernel),
                      .first_output = static_cast<Slot>(slot_kinds_.size()),
                      .output_count = static_cast<Slot>(outputs.size()),
                      .nanoseconds_per_row = nanoseconds_per_row};
  for (const Field& field : inputs) operation.inputs.push_back(field.slot);
  for (Field& field : outputs) {
    field.slot = static_cast<Slot>(slot_kinds_.size());
    slot_kinds_.push_back(field.kind);
  }
  operations_.push_back(std::move(operation));
  return outputs;
}

Field Plan::AddOne(const Field& input, Field output, Kernel kernel) {
  Schema outputs;
  outputs.push_back(std::move(output));
  return std::move(Add({&input, 1}, std::move(outputs), std::move(kernel)).front());
}

absl::StatusOr<Schema> Plan::Numbers(const Schema& input) {
  Schema numbers;
  for (const Field& field : input) {
    if (field.kind != FieldKind::kIndicators) {
      RETURN_IF_ERROR(CheckKind(field, FieldKind::kNumber));
      numbers.push_back(field);
      continue;
    }
    Code position = 0;
    for (const std::string& value : *field.values) {
      Field feature{.name = absl::StrCat(field.name, "_", value),
                    .encodes_category = true,
                    .column = field.column,
                    .inputs = field.inputs};
      numbers.push_back(Map<Code, double>(field, std::move(feature), [position](Code code) {
        return code == position ? 1.0 : 0.0;
      }));
      ++position;
    }
  }
  return numbers;
}

void Plan::RequireComplete(const Field& field) {
  if (field.kind != FieldKind::kIndicators && field.may_be_missing()) {
    checks_.push_back({Check::kRefuseMissing, field});
  }
}

void Plan::RequireKnown(const Field& field) { checks_.push_back({Check::kRefuseUnknown, field}); }

void Plan::CountUnknown(const Field& field) { checks_.push_back({Check::kCountUnknown, field}); }

absl::Status CheckCount(absl::string_view what, size_t found, size_t expected) {
  if (found == expected) return absl::OkStatus();
  return InputError("it has ", found, " ", what, " where ", expected, " are needed");
}

absl::Status CheckIndex(absl::string_view what, int64_t index, size_t size) {
  if (index >= 0 && static_cast<size_t>(index) < size) return absl::OkStatus();
  return InputError("it refers to ", what, " ", index, " where there are ", size);
}

absl::Status CheckKind(const Field& field, FieldKind kind) {
  if (field.kind == kind) return absl::OkStatus();
  return InputError("it needs a ", FieldKindName(kind), " column, but ", Quote(field.name),
                    " is a ", FieldKindName(field.kind), " column");
}

}  // namespace tabserve
