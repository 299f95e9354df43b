#pragma once

#include <span>
#include <string>
#include <vector>

#include "tabserve/runtime/predictor.h"

namespace tabserve {

// The ways in which callers that `live` satisfies would be let down by `next`: requests that it
// would refuse, and answers of another shape. One phrase for each. Only the contracts are compared,
// so a refusal that arises in a derived column is not foreseen.
std::vector<std::string> BreakingChanges(const Predictor& live, const Predictor& next);

// The columns that a server accepts with the versions `before` loaded, and not with those `after`.
// The first of each list is the one that answers.
std::vector<std::string> ColumnsNoLongerAccepted(std::span<const Contract* const> before,
                                                 std::span<const Contract* const> after);

}  // namespace tabserve
