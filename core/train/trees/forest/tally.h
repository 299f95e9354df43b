#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/trees/bins.h"

namespace tabserve::trees {

using ForestColumn = BinnedColumn<uint16_t>;

// A row that a tree has drawn.
struct Sample {
  RowIndex row;
  // Which of the sums `amount` goes to. There is one for each class if they are more than two, and
  // otherwise just one, of the weighted target.
  uint32_t sum;
  double weight;
  double amount;
};

// The totals of some samples are an array of doubles, laid out thus.
enum Total : uint8_t { kRows, kWeight, kFirstSum };

// The totals of a node's samples in each bin of one column. Deep trees are mostly tiny nodes, so
// the cost follows the number of samples, and not of bins.
class Tally {
 public:
  Tally(int most_bins, size_t totals_size);

  // Forgets the last count.
  void Count(const ForestColumn& column, std::span<const Sample> samples);

  // The bins that have samples, ascending.
  std::span<const uint16_t> occupied() const { return {occupied_.data(), occupied_count_}; }
  const double* totals(int bin) const { return &totals_[bin * size_]; }

 private:
  template <size_t kSize>
  void CountWith(const ForestColumn& column, std::span<const Sample> samples);
  template <size_t kSize>
  void CountFew(const ForestColumn& column, std::span<const Sample> samples);
  template <size_t kSize, size_t kCopies>
  void CountMany(const ForestColumn& column, std::span<const Sample> samples);

  size_t size_;
  // The bin of each sample.
  Buffer<uint16_t> bins_;
  // Zero but for the occupied bins.
  std::vector<double> totals_;
  // A bit for each bin. Zero between calls.
  std::vector<uint64_t> marks_;
  std::vector<uint16_t> occupied_;
  size_t occupied_count_ = 0;
};

// Loops over totals are compiled twice: for this size, and for any size, written 0.
inline constexpr size_t kOneSumSize = kFirstSum + 1;

}  // namespace tabserve::trees
