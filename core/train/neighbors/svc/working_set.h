// Which rows of a large problem to work on next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/neighbors/svc/dual.h"

namespace tabserve::svc {

// The rows that have some partner with which moving would be a gain.
std::vector<uint32_t> MovableRows(const Dual& dual, Extremes extremes);

// Up to `size` rows, oldest first. Half come from the last set, without which the solver would
// zigzag, and the rest are those that violate the optimum most.
std::vector<uint32_t> NextWorkingSet(const Dual& dual, std::span<const uint32_t> last, size_t size);

}  // namespace tabserve::svc
