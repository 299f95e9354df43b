#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> DerivedPlanners() { return {}; }

}  // namespace tabserve
