#pragma once

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"

namespace tabserve {
namespace fitted {
class TreeEnsemble;
}

absl::StatusOr<Schema> PlanTreeEnsemble(const fitted::TreeEnsemble& ensemble, const Schema& input,
                                        Plan& plan);

}  // namespace tabserve
