// Checks that classifiers share.
#pragma once

#include <span>

#include "absl/status/status.h"

#include "tabserve/train/learner/class_weights.h"

namespace tabserve {

// For previews. Fails if the setting names a class that does not exist, or the task has none.
absl::Status CheckClassWeight(const spec::ClassWeight& class_weight, const Task& task);

// Fails unless rows of two classes or more have some weight. Empty `weights` are all 1.
absl::Status RequireTwoClasses(const RowFacts& facts, std::span<const double> weights,
                               const Task& task);

}  // namespace tabserve
