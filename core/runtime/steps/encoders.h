#pragma once

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanCategorize(const fitted::Categorize& categorize, const Schema& input,
                                      Plan& plan);

// These two pass on, as they came, the fields that are not categories.
absl::StatusOr<Schema> PlanOneHotEncoder(const fitted::OneHotEncoder& encoder, const Schema& input,
                                         Plan& plan);
absl::StatusOr<Schema> PlanCategoryLookup(const fitted::CategoryLookup& lookup, const Schema& input,
                                          Plan& plan);

}  // namespace tabserve
