#include "tabserve/runtime/planner.h"

#include <algorithm>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

absl::StatusOr<Schema> PlanNamedStep(const fitted::Step& step, const Schema& input, Plan& plan) {
  const auto* kind = fitted::Step::descriptor()->FindFieldByNumber(step.kind_case());
  if (kind == nullptr) return InputError("step ", Quote(step.name()), " is of no known kind");
  return Within(absl::StrCat("step ", Quote(step.name())),
                PlanStep(step.GetReflection()->GetMessage(step, kind), input, plan));
}

absl::StatusOr<Schema> PlanColumnTransformer(const fitted::ColumnTransformer& transformer,
                                             const Schema& input, Plan& plan) {
  Schema output;
  for (const auto& branch : transformer.branches()) {
    Schema fields;
    for (const int position : branch.fields()) {
      RETURN_IF_ERROR(CheckIndex("field", position, input.size()));
      fields.push_back(input[position]);
    }
    for (const fitted::Step& step : branch.steps()) {
      ASSIGN_OR_RETURN(fields, PlanStep(step, fields, plan));
    }
    for (Field& field : fields) {
      field.name.insert(0, branch.prefix());
      output.push_back(std::move(field));
    }
    RETURN_IF_ERROR(CheckFeatureLimit(output.size()));
  }
  return output;
}

std::vector<Planner> AllPlanners() {
  std::vector<Planner> all = {PlannerOf<fitted::Step, PlanNamedStep>(),
                              PlannerOf<fitted::ColumnTransformer, PlanColumnTransformer>()};
  for (const auto family :
       {PreparationPlanners, DerivedPlanners, LinearPlanners, NeighborPlanners, TreePlanners}) {
    for (const Planner& planner : family()) all.push_back(planner);
  }
  return all;
}

}  // namespace

absl::StatusOr<Schema> PlanStep(const google::protobuf::Message& fitted, const Schema& input,
                                Plan& plan) {
  static const auto& planners = *new std::vector(AllPlanners());
  const auto planner = std::ranges::find(planners, fitted.GetDescriptor(), &Planner::type);
  if (planner == planners.end()) return InputError(fitted.GetTypeName(), " is not a step");
  ASSIGN_OR_RETURN(Schema output, planner->plan(fitted, input, plan));
  RETURN_IF_ERROR(CheckFeatureLimit(FeatureCount(output)));
  return output;
}

}  // namespace tabserve
