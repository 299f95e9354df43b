#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/problem/problem.h"

namespace tabserve::checks {

// A number that is equal where the cells are. It keeps the order of numbers and dates, scrambles
// that of categories, and is infinite for a gap.
double CellKey(const Table::Column& column, RowIndex row);

// Hashes what makes a row: its target, and its features but for the ids, which a copy may get anew.
class RowHasher {
 public:
  // `ids` ascend. `problem` must outlive the hasher.
  RowHasher(const Problem& problem, std::span<const int> ids);

  std::vector<uint64_t> Hash(std::span<const RowIndex> rows) const;
  // Of made-up rows, whose cells each come from another of `rows`.
  std::vector<uint64_t> HashDecoys(std::vector<RowIndex> rows, uint64_t seed) const;

 private:
  std::vector<uint64_t> HashTargets(std::span<const RowIndex> rows) const;

  const Problem& problem_;
  std::vector<int> columns_;
};

}  // namespace tabserve::checks
