#include "tabserve/train/splits/split.h"

#include <cmath>

namespace tabserve {

Split Split::Of(std::span<const RowIndex> rows) const {
  Split mapped = *this;
  for (RowIndex& row : mapped.train) row = rows[row];
  for (RowIndex& row : mapped.test) row = rows[row];
  return mapped;
}

Split SplitAtFold(std::span<const int32_t> fold_of_row, int32_t fold) {
  Split split;
  split.train.reserve(fold_of_row.size());
  for (RowIndex row = 0; row < fold_of_row.size(); ++row) {
    (fold_of_row[row] == fold ? split.test : split.train).push_back(row);
  }
  return split;
}

size_t ShareOf(double share, size_t rows) {
  return static_cast<size_t>(std::ceil(share * static_cast<double>(rows) * (1 - 1e-14)));
}

}  // namespace tabserve
