#include "tabserve/train/trees/boosting/shard.h"

#include <algorithm>

#include "tabserve/base/memory.h"
#include "tabserve/base/random.h"

namespace tabserve::trees {
namespace {

// Shards take turns at stretches of rows, so that a sorted table still spreads each leaf evenly.
constexpr size_t kStretchRows = 1024;
// The scores of this many rows fit the second-level cache.
constexpr size_t kBandRows = 16 * kStretchRows;

// Sends each row to one of two lists without a branch, by writing it to both.
struct Dealer {
  RowIndex* first;
  RowIndex* second;

  void Deal(RowIndex row, size_t is_first) {
    *first = *second = row;
    first += is_first;
    second += is_first ^ 1;
  }
};

}  // namespace

Shard::Shard(size_t rows, size_t index, size_t count)
    : table_rows_(rows), index_(index), count_(count) {
  const size_t most_rows = std::min(rows, rows / count + kStretchRows);
  for (Buffer<RowIndex>* list : {&grown_.rows, &carried_.rows, &scratch_})
    RoomFor(most_rows, *list);
}

void Shard::Reset(const Bag& bag) {
  const auto bar = static_cast<uint64_t>(bag.share * 0x1p32);
  const uint64_t seed = bag.seed;
  const uint8_t* is_training = bag.is_training.data();
  Dealer dealer{grown_.rows.data(), carried_.rows.data()};
  for (size_t first = index_ * kStretchRows; first < table_rows_; first += count_ * kStretchRows) {
    const size_t end = std::min(first + kStretchRows, table_rows_);
    if (bag.share == 1) {
      for (size_t row = first; row < end; ++row) dealer.Deal(row, is_training[row]);
    } else {
      for (size_t row = first; row < end; ++row) {
        dealer.Deal(row, is_training[row] & (DeriveSeed(seed, row) >> 32 < bar));
      }
    }
  }
  grown_.leaves.assign(1, {grown_.rows.data(), dealer.first});
  carried_.leaves.assign(1, {carried_.rows.data(), dealer.second});
}

void Shard::Split(int leaf, const Fork& fork) {
  for (Rows* part : {&grown_, &carried_}) {
    const std::span<RowIndex> rows = part->leaves[leaf];
    const size_t left = Partition(rows, fork, scratch_.data());
    part->leaves[leaf] = rows.first(left);
    part->leaves.push_back(rows.subspan(left));
  }
}

void Shard::AddValues(std::span<const double> values, double* scores) const {
  // Every leaf has rows all over the table. They go through it together, a band at a time, so that
  // each score comes from memory once.
  const size_t band_rows = count_ * kBandRows;
  for (const Rows* part : {&grown_, &carried_}) {
    std::vector<std::span<RowIndex>> remaining = part->leaves;
    for (size_t first = 0; first < table_rows_; first += band_rows) {
      for (size_t leaf = 0; leaf < values.size(); ++leaf) {
        const std::span<RowIndex> rows = remaining[leaf];
        const double value = values[leaf];
        size_t i = 0;
        for (; i < rows.size() && rows[i] < first + band_rows; ++i) scores[rows[i]] += value;
        remaining[leaf] = rows.subspan(i);
      }
    }
  }
}

}  // namespace tabserve::trees
