#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/runtime/cells.h"

namespace tabserve {

// A padded text is followed by readable memory: this many bytes can be loaded from its start.
inline constexpr size_t kTextPadding = 32;

// A cache in front of a vocabulary, since looking up texts is most of the cost of a large request.
// A text's hash picks one slot and two vector compares settle it, with no loop and no branch on the
// text's length. Long texts, and those that lose their slot to another, are simply not in it.
class ShortTexts {
 public:
  using Half [[gnu::vector_size(kTextPadding / 2)]] = uint64_t;

  struct Slot {
    // The text, followed by zeros.
    Half front{};
    Half back{};
    // No text has the size of an empty slot.
    uint32_t size = kTextPadding + 1;
    Code code = kUnknownCode;
  };

  // Small enough to stay in registers during a loop. It must not outlive its table.
  class View {
   public:
    // The code of a padded text, or kUnknownCode if it is not in the cache.
    Code Find(absl::string_view padded) const {
      if (padded.size() > kTextPadding) return kUnknownCode;
      const Slot key = KeyOf(padded);
      const Slot& slot = slots_[Position(key)];
      const Half difference = (key.front ^ slot.front) | (key.back ^ slot.back);
      return (difference[0] | difference[1] | (key.size ^ slot.size)) == 0 ? slot.code
                                                                           : kUnknownCode;
    }

   private:
    friend class ShortTexts;

    size_t Position(const Slot& key) const {
      return ((key.front[0] + std::rotl(key.front[1], 29) + key.size) * multiplier_) >> shift_;
    }

    const Slot* slots_ = nullptr;
    uint64_t multiplier_ = 0;
    int shift_ = 0;
  };

  // A text's code is its position.
  explicit ShortTexts(std::span<const std::string> texts);
  ShortTexts(const ShortTexts&) = delete;
  ShortTexts& operator=(const ShortTexts&) = delete;

  View view() const { return view_; }

 private:
  static Slot KeyOf(absl::string_view padded) {
    static constexpr auto kOnesThenZeros = [] {
      std::array<uint8_t, 2 * kTextPadding> bytes{};
      for (size_t i = 0; i < kTextPadding; ++i) bytes[i] = 0xFF;
      return bytes;
    }();
    const uint8_t* mask = kOnesThenZeros.data() + kTextPadding - padded.size();
    const auto half = [&](size_t offset) {
      Half bits, kept;
      std::memcpy(&bits, padded.data() + offset, sizeof(Half));
      std::memcpy(&kept, mask + offset, sizeof(Half));
      return bits & kept;
    };
    return {half(0), half(sizeof(Half)), static_cast<uint32_t>(padded.size())};
  }

  // Returns how many keys found their slot taken.
  size_t Place(std::span<const Slot> keys, uint64_t multiplier);

  std::vector<Slot> slots_;
  View view_;
};

}  // namespace tabserve
