#pragma once

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/neighbors.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanSupportVectorModel(const fitted::SupportVectorModel& model,
                                              const Schema& input, Plan& plan);

}  // namespace tabserve
