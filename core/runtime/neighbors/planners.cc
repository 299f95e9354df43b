#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> NeighborPlanners() { return {}; }

}  // namespace tabserve
