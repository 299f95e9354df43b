// Splits that a learner makes inside its own rows, for cross-fitting, early stopping and the like.
//
// They keep groups whole and respect order where the rows have them; otherwise they shuffle, and
// stratify classes. Only real rows are tested. A resampled row trains wherever the row that it was
// made from does.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/learner/context.h"
#include "tabserve/train/splits/split.h"

namespace tabserve {

// Fewer than `folds` if there are not enough rows or groups, and an error below two. No row is
// tested twice. With an order, the earliest rows are never tested. With no seed, nothing is
// shuffled.
absl::StatusOr<std::vector<Split>> InnerFolds(const RowFacts& facts, const Task& task, int folds,
                                              std::optional<uint64_t> seed);

// Tests about `share` of the rows. Fails if either side would be empty.
absl::StatusOr<Split> InnerHoldout(const RowFacts& facts, const Task& task, double share,
                                   uint64_t seed);

}  // namespace tabserve
