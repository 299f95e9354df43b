#include "tabserve/runtime/linear/linear_model.h"
#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> LinearPlanners() {
  return {PlannerOf<fitted::LinearModel, PlanLinearModel>()};
}

}  // namespace tabserve
