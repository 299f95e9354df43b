#pragma once

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {

// Leaves out fields, and indicators of groups. No kernel runs for a field that is left out, in
// this step or in any before it.
absl::StatusOr<Schema> PlanFeatureSelection(const fitted::FeatureSelection& selection,
                                            const Schema& input, Plan& plan);

}  // namespace tabserve
