#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"

namespace tabserve {

// Positions among some rows, each side ascending.
struct Split {
  std::vector<RowIndex> train;
  std::vector<RowIndex> test;

  // The same split, with each position replaced by what `rows` holds there.
  Split Of(std::span<const RowIndex> rows) const;
};

// The rows whose label is wanted, ascending. It has no branch for shuffled labels to mispredict.
template <typename Label, typename Predicate>
std::vector<RowIndex> RowsWhere(std::span<const Label> labels, Predicate is_wanted) {
  std::vector<RowIndex> rows(std::ranges::count_if(labels, is_wanted) + 1);
  RowIndex* next = rows.data();
  for (RowIndex row = 0; row < labels.size(); ++row) {
    *next = row;
    next += is_wanted(labels[row]) ? 1 : 0;
  }
  rows.pop_back();
  return rows;
}

// Tests the rows whose entry is `fold`, and trains on the others.
Split SplitAtFold(std::span<const int32_t> fold_of_row, int32_t fold);

// `share` of `rows`, rounded up. 0.07 of 100 is 7, although the product is a hair more.
size_t ShareOf(double share, size_t rows);

}  // namespace tabserve
