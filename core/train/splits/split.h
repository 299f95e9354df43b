#pragma once

#include <vector>

#include "tabserve/train/data/dataset.h"

namespace tabserve {

// Positions among some rows, each side ascending.
struct Split {
  std::vector<RowIndex> train;
  std::vector<RowIndex> test;
};

}  // namespace tabserve
