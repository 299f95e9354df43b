#include "tabserve/train/steps/missing/drop_missing_rows.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/steps/settings.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {
namespace {

absl::StatusOr<fitted::RequireComplete> RequirementOf(const spec::DropMissingRows& settings,
                                                      const Schema& input) {
  fitted::RequireComplete requirement;
  for (const std::string& name : settings.columns()) {
    ASSIGN_OR_RETURN(const int field, FindNamedField("columns", name, input));
    requirement.add_fields(field);
  }
  if (settings.columns().empty()) {
    for (int field = 0; field < input.size(); ++field) requirement.add_fields(field);
  }
  return requirement;
}

}  // namespace

absl::StatusOr<Schema> PreviewDropMissingRows(const spec::DropMissingRows& settings,
                                              const Schema& input, PreviewContext&) {
  ASSIGN_OR_RETURN(const fitted::RequireComplete requirement, RequirementOf(settings, input));
  return SchemaAfter(requirement, input);
}

absl::StatusOr<StepFit> FitDropMissingRows(const spec::DropMissingRows& settings,
                                           const Dataset& data, const FitContext& context) {
  ASSIGN_OR_RETURN(fitted::RequireComplete requirement, RequirementOf(settings, data.schema));
  ASSIGN_OR_RETURN(Dataset complete, ApplyStep(requirement, data));
  if (complete.rows() == 0) {
    return InputError("every row being fitted has a gap. Drop the emptiest columns, name others ",
                      "under 'columns', or use an imputer.");
  }
  context.Note(absl::StrCat("dropped ", data.rows() - complete.rows(), " of ",
                            Counted(data.rows(), "training row"),
                            " for missing values. The server refuses such rows."));
  return StepFit{{Share(std::move(requirement))}, std::move(complete)};
}

}  // namespace tabserve
