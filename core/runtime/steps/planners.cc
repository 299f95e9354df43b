#include "tabserve/runtime/planner.h"
#include "tabserve/runtime/steps/encoders.h"
#include "tabserve/runtime/steps/imputers.h"
#include "tabserve/runtime/steps/scalers.h"

namespace tabserve {

std::vector<Planner> PreparationPlanners() {
  return {
      PlannerOf<fitted::SimpleImputer, PlanSimpleImputer>(),
      PlannerOf<fitted::RequireComplete, PlanRequireComplete>(),
      PlannerOf<fitted::StandardScaler, PlanStandardScaler>(),
      PlannerOf<fitted::MinMaxScaler, PlanMinMaxScaler>(),
      PlannerOf<fitted::Categorize, PlanCategorize>(),
      PlannerOf<fitted::OneHotEncoder, PlanOneHotEncoder>(),
      PlannerOf<fitted::CategoryLookup, PlanCategoryLookup>(),
  };
}

}  // namespace tabserve
