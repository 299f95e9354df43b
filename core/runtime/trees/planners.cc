#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> TreePlanners() { return {}; }

}  // namespace tabserve
