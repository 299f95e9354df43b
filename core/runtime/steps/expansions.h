// Steps that make new numbers from old ones.
#pragma once

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {

absl::StatusOr<Schema> PlanDiscretizer(const fitted::Discretizer& discretizer, const Schema& input,
                                       Plan& plan);
absl::StatusOr<Schema> PlanPolynomialFeatures(const fitted::PolynomialFeatures& polynomial,
                                              const Schema& input, Plan& plan);
absl::StatusOr<Schema> PlanFunctionTransformer(const fitted::FunctionTransformer& transformer,
                                               const Schema& input, Plan& plan);

}  // namespace tabserve
