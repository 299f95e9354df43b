#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> LinearPlanners() { return {}; }

}  // namespace tabserve
