// Doubles as integers that keep their order, and their ranks among thresholds.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace tabserve::trees {

// Compares as `number` does, and is neither 0 nor the largest integer, unless `number` is NaN.
inline uint64_t KeyOf(double number) {
  const auto bits = std::bit_cast<int64_t>(number + 0.0);  // The sum turns -0 into 0.
  return bits ^ ((bits >> 63) | INT64_MIN);
}

inline double NumberOf(uint64_t key) {
  return std::bit_cast<double>(key >> 63 != 0 ? key ^ INT64_MIN : ~key);
}

// Finds how many thresholds a number is above. Immutable.
class RankTable {
 public:
  // The keys of the thresholds, ascending.
  explicit RankTable(std::span<const uint64_t> keys);

  // A NaN gets `missing_rank`.
  void Rank(std::span<const double> numbers, int32_t missing_rank, int32_t* ranks) const;

 private:
  template <int kCount>
  void RankTogether(const double* numbers, int32_t missing_rank, int32_t* ranks) const;

  int levels_;
  // A full binary search tree, in which entry i has the children 2i and 2i + 1.
  std::vector<uint64_t> tree_;
};

}  // namespace tabserve::trees
