#pragma once

#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/derived.pb.h"

namespace tabserve {

// Of one formula.
inline constexpr int kMostOperations = 2000;

absl::StatusOr<Schema> PlanDerive(const fitted::Derive& derive, const Schema& input, Plan& plan);

absl::StatusOr<Schema> PlanRegexExtract(const fitted::RegexExtract& extract, const Schema& input,
                                        Plan& plan);

absl::StatusOr<Schema> PlanDatetimeParts(const fitted::DatetimeParts& parts, const Schema& input,
                                         Plan& plan);

}  // namespace tabserve
