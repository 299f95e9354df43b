#include "tabserve/runtime/derived/derived.h"
#include "tabserve/runtime/planner.h"

namespace tabserve {

std::vector<Planner> DerivedPlanners() {
  return {
      PlannerOf<fitted::Derive, PlanDerive>(),
      PlannerOf<fitted::RegexExtract, PlanRegexExtract>(),
      PlannerOf<fitted::DatetimeParts, PlanDatetimeParts>(),
  };
}

}  // namespace tabserve
