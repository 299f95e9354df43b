#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"

namespace tabserve {

// Rows sorted into sets, such as classes or groups, in the order of each set's first row.
struct Strata {
  std::vector<int32_t> of_row;
  // Each ascending.
  std::vector<std::vector<RowIndex>> rows;

  // Rows with the same label, which is not negative, form a set.
  static Strata ByLabel(std::span<const int32_t> labels);
  static Strata ByClass(const RowFacts& facts);
  static Strata Single(size_t rows);

  size_t size() const { return rows.size(); }
};

}  // namespace tabserve
