#include "tabserve/train/trees/forest/tally.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace tabserve::trees {
namespace {

// An addition to memory has to wait for the last one to the same place. So when many samples share
// few bins, they take turns among several copies of the bins.
constexpr size_t kCopiesWhenCrowded = 4;
constexpr int kMostCopiedBins = 256;

template <size_t kSize>
inline void Add(const Sample& sample, double* __restrict totals) {
  totals[kRows] += 1;
  if constexpr (kSize == kOneSumSize) {
    static_assert(kFirstSum == kWeight + 1);
    using Pair [[gnu::vector_size(16)]] = double;
    const Pair sums = Pair{totals[kWeight], totals[kFirstSum]} + Pair{sample.weight, sample.amount};
    std::memcpy(totals + kWeight, &sums, sizeof(sums));
  } else {
    totals[kWeight] += sample.weight;
    totals[kFirstSum + sample.sum] += sample.amount;
  }
}

}  // namespace

Tally::Tally(int most_bins, size_t totals_size)
    : size_(totals_size),
      totals_(
          std::max<size_t>(most_bins, std::min(most_bins, kMostCopiedBins) * kCopiesWhenCrowded) *
          totals_size),
      marks_(std::bit_ceil<size_t>(most_bins / 64 + 1)),
      occupied_(most_bins) {}

template <size_t kSize, size_t kCopies>
void Tally::CountMany(const ForestColumn& column, std::span<const Sample> samples) {
  const size_t size = kSize != 0 ? kSize : size_;
  const size_t copy_size = column.bins.count * size;
  const uint16_t* bins = bins_.data();
  double* totals = totals_.data();
  size_t i = 0;
  for (; i + kCopies <= samples.size(); i += kCopies) {
#pragma GCC unroll 4
    for (size_t copy = 0; copy < kCopies; ++copy) {
      Add<kSize>(samples[i + copy], totals + copy * copy_size + bins[i + copy] * size);
    }
  }
  for (; i < samples.size(); ++i) Add<kSize>(samples[i], totals + bins[i] * size);
  for (size_t copy = 1; copy < kCopies; ++copy) {
    double* __restrict extra = totals + copy * copy_size;
    for (size_t i = 0; i < copy_size; ++i) totals[i] += std::exchange(extra[i], 0);
  }
  size_t count = 0;
  for (int bin = 0; bin < column.bins.count; ++bin) {
    occupied_[count] = bin;
    count += totals[bin * size + kRows] > 0;
  }
  occupied_count_ = count;
}

// The marks sort the occupied bins, and one more word tells which stretches of marks to look at.
template <size_t kSize>
void Tally::CountFew(const ForestColumn& column, std::span<const Sample> samples) {
  const size_t size = kSize != 0 ? kSize : size_;
  const int shift = std::bit_width<unsigned>((column.bins.count - 1) / (64 * 64));
  const uint16_t* next_bin = bins_.data();
  uint64_t stretches = 0;
  for (const Sample& sample : samples) {
    const size_t bin = *next_bin++;
    Add<kSize>(sample, &totals_[bin * size]);
    marks_[bin / 64] |= uint64_t{1} << bin % 64;
    stretches |= uint64_t{1} << (bin / 64 >> shift);
  }
  uint16_t* next = occupied_.data();
  for (; stretches != 0; stretches &= stretches - 1) {
    const int stretch = std::countr_zero(stretches);
    for (int word = stretch << shift; word < (stretch + 1) << shift; ++word) {
      for (uint64_t bits = std::exchange(marks_[word], 0); bits != 0; bits &= bits - 1) {
        *next++ = word * 64 + std::countr_zero(bits);
      }
    }
  }
  occupied_count_ = next - occupied_.data();
}

template <size_t kSize>
void Tally::CountWith(const ForestColumn& column, std::span<const Sample> samples) {
  const size_t size = kSize != 0 ? kSize : size_;
  // In a loop of their own, many of these scattered reads are under way at once.
  if (bins_.size() < samples.size()) bins_.resize(samples.size());
  std::ranges::transform(
      samples, bins_.begin(),
      [cells = column.cells->data()](const Sample& sample) { return cells[sample.row]; });
  for (const uint16_t bin : occupied()) std::fill_n(&totals_[bin * size], size, 0.0);
  const size_t bins = column.bins.count;
  if (bins <= kMostCopiedBins && samples.size() >= 2 * bins * size) {
    CountMany<kSize, kCopiesWhenCrowded>(column, samples);
  } else if (2 * samples.size() >= bins) {
    CountMany<kSize, 1>(column, samples);
  } else {
    CountFew<kSize>(column, samples);
  }
}

void Tally::Count(const ForestColumn& column, std::span<const Sample> samples) {
  size_ == kOneSumSize ? CountWith<kOneSumSize>(column, samples) : CountWith<0>(column, samples);
}

}  // namespace tabserve::trees
