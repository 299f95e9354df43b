#pragma once

#include "absl/functional/function_ref.h"

namespace tabserve::testing {

// Runs `check` once for each instruction set that the kernels were built for and this CPU has.
void ForEachVectorTarget(absl::FunctionRef<void()> check);

}  // namespace tabserve::testing
