#pragma once

#include "absl/status/statusor.h"

#include "tabserve/train/problem/problem.h"
#include "tabserve/train/splits/split.h"

namespace tabserve {
namespace spec {
class Spec;
}

// Splits the problem's usable rows into those that fits may see and those that none does. The
// result holds rows of the table; its test side is empty for `fraction: 0`.
absl::StatusOr<Split> MakeHoldout(const spec::Spec& spec, const Problem& problem, Remarks& remarks);

}  // namespace tabserve
