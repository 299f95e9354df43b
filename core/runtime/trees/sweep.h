// Takes a strip of rows through crowns, with the widest vectors that the CPU has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tabserve/runtime/plan/block.h"
#include "tabserve/runtime/trees/crowns.h"
#include "tabserve/runtime/trees/walk.h"

namespace tabserve::trees {

// Writes Crowns::strip_bytes bytes, for at most kStripRows rows.
void FillLanes(const Crowns& crowns, const Block& block, RowRange rows, int8_t* lanes);

// Writes the final labels of the strip's rows, kStripRows apart for each of `trees`.
void Sweep(const Crowns& crowns, std::span<const Crown> trees, const int8_t* lanes, size_t rows,
           uint8_t* labels);

}  // namespace tabserve::trees
