#pragma once

#include <span>

#include "absl/status/status.h"

#include "tabserve/train/problem/problem.h"

namespace tabserve {

// Gives a spec that has no pipeline one that suits the table, judging by `rows` alone, and says in
// `remarks` what it left out. `fields` are the problem's features, as Previewer::fields gives them.
absl::Status ChooseDefaultPipeline(const Problem& problem, std::span<const RowIndex> rows,
                                   const Schema& fields, spec::Spec& spec, Remarks& remarks);

}  // namespace tabserve
