#include "tabserve/runtime/planner.h"
#include "tabserve/runtime/steps/encoders.h"
#include "tabserve/runtime/steps/expansions.h"
#include "tabserve/runtime/steps/imputers.h"
#include "tabserve/runtime/steps/scalers.h"
#include "tabserve/runtime/steps/selection.h"

namespace tabserve {

std::vector<Planner> PreparationPlanners() {
  return {
      PlannerOf<fitted::SimpleImputer, PlanSimpleImputer>(),
      PlannerOf<fitted::IterativeImputer, PlanIterativeImputer>(),
      PlannerOf<fitted::RequireComplete, PlanRequireComplete>(),
      PlannerOf<fitted::StandardScaler, PlanStandardScaler>(),
      PlannerOf<fitted::MinMaxScaler, PlanMinMaxScaler>(),
      PlannerOf<fitted::Discretizer, PlanDiscretizer>(),
      PlannerOf<fitted::PolynomialFeatures, PlanPolynomialFeatures>(),
      PlannerOf<fitted::FunctionTransformer, PlanFunctionTransformer>(),
      PlannerOf<fitted::Categorize, PlanCategorize>(),
      PlannerOf<fitted::OneHotEncoder, PlanOneHotEncoder>(),
      PlannerOf<fitted::CategoryLookup, PlanCategoryLookup>(),
      PlannerOf<fitted::FeatureSelection, PlanFeatureSelection>(),
  };
}

}  // namespace tabserve
