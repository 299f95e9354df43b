#include "tabserve/runtime/contract/short_texts.h"

#include <algorithm>

#include "tabserve/base/random.h"

namespace tabserve {
namespace {

// A larger table would not stay in the processor's cache, and so would gain nothing.
constexpr size_t kMostSlots = 4096;
constexpr size_t kSlotsPerText = 4;
constexpr int kMultipliersTried = 48;

}  // namespace

ShortTexts::ShortTexts(std::span<const std::string> texts) {
  std::vector<Slot> keys;
  for (size_t code = 0; code < texts.size() && keys.size() < kMostSlots; ++code) {
    if (texts[code].size() > kTextPadding) continue;
    char padded[kTextPadding] = {};
    keys.push_back(KeyOf({padded, texts[code].copy(padded, kTextPadding)}));
    keys.back().code = static_cast<Code>(code);
  }
  slots_.resize(std::bit_ceil(std::clamp<size_t>(keys.size() * kSlotsPerText, 2, kMostSlots)));
  view_.slots_ = slots_.data();
  view_.shift_ = 64 - std::countr_zero(slots_.size());

  Random random(0);
  uint64_t best = 0;
  size_t fewest_left_out = keys.size() + 1;
  for (int attempt = 0; attempt < kMultipliersTried && fewest_left_out > 0; ++attempt) {
    const uint64_t multiplier = random.Next() | 1;
    if (const size_t left_out = Place(keys, multiplier); left_out < fewest_left_out) {
      fewest_left_out = left_out;
      best = multiplier;
    }
  }
  Place(keys, best);
}

size_t ShortTexts::Place(std::span<const Slot> keys, uint64_t multiplier) {
  view_.multiplier_ = multiplier;
  std::ranges::fill(slots_, Slot());
  size_t left_out = 0;
  for (const Slot& key : keys) {
    Slot& slot = slots_[view_.Position(key)];
    if (slot.code == kUnknownCode) {
      slot = key;
    } else {
      ++left_out;
    }
  }
  return left_out;
}

}  // namespace tabserve
