#pragma once

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanStandardScaler(const fitted::StandardScaler& scaler, const Schema& input,
                                          Plan& plan);
absl::StatusOr<Schema> PlanMinMaxScaler(const fitted::MinMaxScaler& scaler, const Schema& input,
                                        Plan& plan);

}  // namespace tabserve
