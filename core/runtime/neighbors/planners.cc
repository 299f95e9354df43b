#include "tabserve/runtime/neighbors/averages.h"
#include "tabserve/runtime/neighbors/support_vectors.h"
#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> NeighborPlanners() {
  return {PlannerOf<fitted::KnnImputer, PlanKnnImputer>(),
          PlannerOf<fitted::NeighborsModel, PlanNeighborsModel>(),
          PlannerOf<fitted::SupportVectorModel, PlanSupportVectorModel>()};
}

}  // namespace tabserve
