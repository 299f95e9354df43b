#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/strings/string_view.h"

namespace tabserve {

// A seed for one part of the work, such as a fold or a tree. Parts that derive their own seeds give
// the same result in whatever order they run.
constexpr uint64_t DeriveSeed(uint64_t seed, uint64_t part) {
  uint64_t mixed = seed + (part + 1) * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
  return mixed ^ (mixed >> 31);
}

constexpr uint64_t DeriveSeed(uint64_t seed, absl::string_view part) {
  for (const char letter : part) seed = DeriveSeed(seed, static_cast<unsigned char>(letter));
  return seed;
}

// SplitMix64 with distributions of our own, since the standard library's differ between releases.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(DeriveSeed(seed, 0)) {}

  uint64_t Next() { return DeriveSeed(seed_, draws_++); }
  // In [0, bound).
  uint64_t Below(uint64_t bound) { return (static_cast<__uint128_t>(Next()) * bound) >> 64; }
  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  // With mean 0 and variance 1.
  double Normal();

  template <typename T>
  void Shuffle(std::span<T> items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[Below(left)]);
  }

 private:
  uint64_t seed_;
  uint64_t draws_ = 0;
};

}  // namespace tabserve
