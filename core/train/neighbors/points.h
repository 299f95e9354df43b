#pragma once

#include "tabserve/runtime/neighbors/points.h"
#include "tabserve/train/data/dataset.h"

namespace tabserve {

// A category field counts as the group of indicators that would encode it.
Points PointsOf(const Dataset& data);

// For a dataset of numbers and indicators. Fails if an artifact could not hold it.
absl::Status StoreRows(const Dataset& data, fitted::TrainingRows& rows);

}  // namespace tabserve
