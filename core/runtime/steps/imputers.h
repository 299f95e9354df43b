#pragma once

#include <cstdint>

#include "absl/types/span.h"

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanSimpleImputer(const fitted::SimpleImputer& imputer, const Schema& input,
                                         Plan& plan);
absl::StatusOr<Schema> PlanIterativeImputer(const fitted::IterativeImputer& imputer,
                                            const Schema& input, Plan& plan);
absl::StatusOr<Schema> PlanRequireComplete(const fitted::RequireComplete& requirement,
                                           const Schema& input, Plan& plan);
absl::StatusOr<Schema> PlanMarkMissing(const fitted::MarkMissing& marking, const Schema& input,
                                       Plan& plan);

// The 0/1 feature that tells where `field` has gaps.
Field MissingIndicatorField(const Field& field);

// Appends to `output` that feature for each of these positions in `input`.
absl::Status PlanMissingIndicators(absl::Span<const int32_t> fields, const Schema& input,
                                   Plan& plan, Schema& output);

}  // namespace tabserve
