#include "tabserve/runtime/trees/ranks.h"

#include "tabserve/runtime/cells.h"

namespace tabserve::trees {

RankTable::RankTable(std::span<const uint64_t> keys)
    : levels_(std::bit_width(keys.size())), tree_(size_t{1} << levels_, UINT64_MAX) {
  for (size_t number = 1; number <= keys.size(); ++number) {
    tree_[(tree_.size() + number) >> (std::countr_zero(number) + 1)] = keys[number - 1];
  }
}

// The searches advance in step, so that each hides the latency of the others.
template <int kCount>
void RankTable::RankTogether(const double* numbers, int32_t missing_rank, int32_t* ranks) const {
  uint64_t keys[kCount];
  size_t at[kCount];
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) {
    keys[i] = KeyOf(numbers[i]);
    at[i] = 1;
  }
  for (int level = 0; level < levels_; ++level) {
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) at[i] += at[i] + (tree_[at[i]] < keys[i]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) {
    ranks[i] = IsMissing(numbers[i]) ? missing_rank : static_cast<int32_t>(at[i] - tree_.size());
  }
}

void RankTable::Rank(std::span<const double> numbers, int32_t missing_rank, int32_t* ranks) const {
  constexpr int kTogether = 6;
  size_t row = 0;
  for (; row + kTogether <= numbers.size(); row += kTogether) {
    RankTogether<kTogether>(&numbers[row], missing_rank, ranks + row);
  }
  for (; row < numbers.size(); ++row) RankTogether<1>(&numbers[row], missing_rank, ranks + row);
}

}  // namespace tabserve::trees
