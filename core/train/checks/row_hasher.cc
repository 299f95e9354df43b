#include "tabserve/train/checks/row_hasher.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "tabserve/base/random.h"
#include "tabserve/train/parallel.h"

namespace tabserve::checks {
namespace {

void MixIn(const Table::Column& column, std::span<const RowIndex> rows,
           std::span<uint64_t> hashes) {
  for (size_t i = 0; i < rows.size(); ++i)
    hashes[i] = DeriveSeed(hashes[i], std::bit_cast<uint64_t>(CellKey(column, rows[i])));
}

}  // namespace

double CellKey(const Table::Column& column, RowIndex row) {
  if (column.IsMissingAt(row)) return std::numeric_limits<double>::infinity();
  if (column.is_coded()) return static_cast<double>(DeriveSeed(0, column.codes[row]) >> 11);
  // Adding 0 turns -0 into 0.
  return column.numbers[row] + 0.0;
}

RowHasher::RowHasher(const Problem& problem, std::span<const int> ids) : problem_(problem) {
  std::ranges::set_difference(problem.features, ids, std::back_inserter(columns_));
}

std::vector<uint64_t> RowHasher::Hash(std::span<const RowIndex> rows) const {
  constexpr size_t kRowsPerTask = 512;
  std::vector<uint64_t> hashes = HashTargets(rows);
  ParallelChunks(rows.size(), kRowsPerTask, [&](size_t begin, size_t end) {
    for (const int column : columns_) {
      MixIn(problem_.table.columns[column], rows.subspan(begin, end - begin),
            std::span(hashes).subspan(begin));
    }
  });
  return hashes;
}

std::vector<uint64_t> RowHasher::HashDecoys(std::vector<RowIndex> rows, uint64_t seed) const {
  std::vector<uint64_t> hashes = HashTargets(rows);
  Random random(seed);
  for (const int column : columns_) {
    random.Shuffle(std::span(rows));
    MixIn(problem_.table.columns[column], rows, hashes);
  }
  return hashes;
}

std::vector<uint64_t> RowHasher::HashTargets(std::span<const RowIndex> rows) const {
  std::vector<uint64_t> hashes(rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    hashes[i] = DeriveSeed(0, std::bit_cast<uint64_t>(problem_.facts.target[rows[i]]));
  return hashes;
}

}  // namespace tabserve::checks
