// Ways to give each row one of k folds. Without a seed, the folds are scikit-learn's.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tabserve/train/splits/strata.h"

namespace tabserve {

// Each stratum is spread evenly. With a single stratum and no seed, folds are consecutive blocks.
std::vector<int32_t> AssignRows(const Strata& strata, int folds, std::optional<uint64_t> seed);

// Each group goes whole to the fold where its strata are scarcest: the largest group first, or with
// a seed in random order. Of two equal groups, the one that appears later goes first.
std::vector<int32_t> AssignGroups(const Strata& groups, const Strata& strata, int folds,
                                  std::optional<uint64_t> seed);

}  // namespace tabserve
