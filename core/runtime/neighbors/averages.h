// The step and the model that average over a row's neighbors.
#pragma once

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/neighbors.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanKnnImputer(const fitted::KnnImputer& imputer, const Schema& input,
                                      Plan& plan);
absl::StatusOr<Schema> PlanNeighborsModel(const fitted::NeighborsModel& model, const Schema& input,
                                          Plan& plan);

}  // namespace tabserve
