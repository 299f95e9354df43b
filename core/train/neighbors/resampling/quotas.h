// How many rows each class has, and is to have.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/learner/context.h"
#include "tabserve/v1/spec/neighbors.pb.h"

namespace tabserve::resampling {

enum class Direction { kFewer, kMore };

struct Quota {
  // The class's rows, ascending.
  std::vector<RowIndex> rows;
  size_t wanted = 0;
};

// Fails if the strategy cannot suit the task, whatever the rows.
absl::Status CheckStrategy(const spec::SamplingStrategy& strategy, const Task& task);

// One for each class. A class without rows is to have none.
absl::StatusOr<std::vector<Quota>> Quotas(const spec::SamplingStrategy& strategy,
                                          Direction direction, const Dataset& data,
                                          const Task& task);

}  // namespace tabserve::resampling
