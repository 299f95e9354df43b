#include "tabserve/runtime/planner.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/derived/derived.h"
#include "tabserve/runtime/linear/linear_model.h"
#include "tabserve/runtime/neighbors/averages.h"
#include "tabserve/runtime/neighbors/support_vectors.h"
#include "tabserve/runtime/steps/encoders.h"
#include "tabserve/runtime/steps/expansions.h"
#include "tabserve/runtime/steps/imputers.h"
#include "tabserve/runtime/steps/scalers.h"
#include "tabserve/runtime/steps/selection.h"
#include "tabserve/runtime/trees/ensemble.h"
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

struct Planner {
  const google::protobuf::Descriptor* type;
  absl::StatusOr<Schema> (*plan)(const google::protobuf::Message&, const Schema&, Plan&);
};

template <typename Fitted, absl::StatusOr<Schema> (*kPlan)(const Fitted&, const Schema&, Plan&)>
Planner PlannerOf() {
  return {Fitted::descriptor(),
          [](const google::protobuf::Message& fitted, const Schema& input, Plan& plan) {
            return kPlan(static_cast<const Fitted&>(fitted), input, plan);
          }};
}

std::vector<Planner> AllPlanners() {
  return {
      PlannerOf<fitted::Step, PlanNamedStep>(),
      PlannerOf<fitted::ColumnTransformer, PlanColumnTransformer>(),

      PlannerOf<fitted::SimpleImputer, PlanSimpleImputer>(),
      PlannerOf<fitted::IterativeImputer, PlanIterativeImputer>(),
      PlannerOf<fitted::RequireComplete, PlanRequireComplete>(),
      PlannerOf<fitted::MarkMissing, PlanMarkMissing>(),
      PlannerOf<fitted::StandardScaler, PlanStandardScaler>(),
      PlannerOf<fitted::MinMaxScaler, PlanMinMaxScaler>(),
      PlannerOf<fitted::Discretizer, PlanDiscretizer>(),
      PlannerOf<fitted::PolynomialFeatures, PlanPolynomialFeatures>(),
      PlannerOf<fitted::FunctionTransformer, PlanFunctionTransformer>(),
      PlannerOf<fitted::Categorize, PlanCategorize>(),
      PlannerOf<fitted::OneHotEncoder, PlanOneHotEncoder>(),
      PlannerOf<fitted::CategoryLookup, PlanCategoryLookup>(),
      PlannerOf<fitted::FeatureSelection, PlanFeatureSelection>(),

      PlannerOf<fitted::Derive, PlanDerive>(),
      PlannerOf<fitted::RegexExtract, PlanRegexExtract>(),
      PlannerOf<fitted::DatetimeParts, PlanDatetimeParts>(),

      PlannerOf<fitted::LinearModel, PlanLinearModel>(),

      PlannerOf<fitted::KnnImputer, PlanKnnImputer>(),
      PlannerOf<fitted::NeighborsModel, PlanNeighborsModel>(),
      PlannerOf<fitted::SupportVectorModel, PlanSupportVectorModel>(),

      PlannerOf<fitted::TreeEnsemble, PlanTreeEnsemble>(),
  };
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
