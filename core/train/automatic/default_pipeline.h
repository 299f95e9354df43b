#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"

#include "tabserve/train/problem/problem.h"

namespace tabserve {

// Gives a spec that has no pipeline one that suits the table, judging by `rows` alone, and says in
// `remarks` what it left out. If one of the --set `overrides` names the model, the pipeline
// prepares for that one and tries no other. Applying them is left to the caller.
absl::Status ChooseDefaultPipeline(const Problem& problem, std::span<const RowIndex> rows,
                                   std::span<const std::string> overrides, spec::Spec& spec,
                                   Remarks& remarks);

}  // namespace tabserve
