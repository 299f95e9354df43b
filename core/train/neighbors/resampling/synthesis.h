// Makes new rows out of old ones.
#pragma once

#include <span>

#include "tabserve/train/data/dataset.h"

namespace tabserve::resampling {

// `data`, followed by copies of these rows that are marked as synthetic.
Dataset WithCopies(const Dataset& data, std::span<const RowIndex> rows);

// A row that lies `share` of the way from one row to another. It takes the first one's facts.
struct Blend {
  RowIndex from;
  RowIndex to;
  double share;
};

// `data`, followed by these rows. Categories, indicators and numbers that take only two values are
// not blended, but all copied from the nearer end.
Dataset WithBlends(const Dataset& data, std::span<const Blend> blends);

}  // namespace tabserve::resampling
