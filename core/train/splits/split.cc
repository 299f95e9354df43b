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
  return {.train = RowsWhere(fold_of_row, [fold](int32_t own) { return own != fold; }),
          .test = RowsWhere(fold_of_row, [fold](int32_t own) { return own == fold; })};
}

size_t ShareOf(double share, size_t rows) {
  return static_cast<size_t>(std::ceil(share * static_cast<double>(rows) * (1 - 1e-14)));
}

}  // namespace tabserve
