#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> PreparationPlanners() { return {}; }

}  // namespace tabserve
