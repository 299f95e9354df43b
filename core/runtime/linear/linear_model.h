#pragma once

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/linear.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanLinearModel(const fitted::LinearModel& model, const Schema& input,
                                       Plan& plan);

}  // namespace tabserve
