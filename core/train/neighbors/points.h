#pragma once

#include "tabserve/runtime/neighbors/points.h"
#include "tabserve/train/data/dataset.h"

namespace tabserve {

// A category field counts as the group of indicators that would encode it.
inline Points PointsOf(const Dataset& data) {
  return Points::FromColumns(KindsOf(data.schema), data.rows(),
                             [&](size_t field) { return data.columns[field].get(); });
}

}  // namespace tabserve
