#pragma once

#include "absl/status/status.h"

#include "tabserve/train/problem/problem.h"

namespace tabserve {

// Settles the task, the classes and the positive class, and fills in the problem's targets and
// usable rows. Says in `remarks` what it inferred.
absl::Status ReadTarget(const spec::Spec& spec, Problem& problem, Remarks& remarks);

}  // namespace tabserve
