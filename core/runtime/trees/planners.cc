#include "tabserve/runtime/planner.h"
#include "tabserve/runtime/trees/ensemble.h"
#include "tabserve/v1/fitted/trees.pb.h"

namespace tabserve {

std::vector<Planner> TreePlanners() {
  return {PlannerOf<fitted::TreeEnsemble, PlanTreeEnsemble>()};
}

}  // namespace tabserve
