#include "tabserve/train/steps/settings.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/planner.h"

namespace tabserve {

absl::StatusOr<int> FindNamedField(absl::string_view setting, absl::string_view name,
                                   const Schema& input) {
  for (int field = 0; field < input.size(); ++field) {
    if (input[field].name == name) return field;
  }
  const std::vector<std::string> names = FieldNames(input);
  return InputError(setting, " names ", Quote(name), ", but this step's columns are ",
                    QuoteList(names), ".", DidYouMean(name, names));
}

absl::StatusOr<Schema> SchemaAfter(const google::protobuf::Message& fitted, Schema input) {
  Plan plan(input);
  return PlanStep(fitted, input, plan);
}

}  // namespace tabserve
