// The quick way to read the numbers that programs write. Whatever it declines goes to ReadNumeral,
// which gives the same value for whatever it accepts.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"
#include "fast_float/fast_float.h"

namespace tabserve::csv {
namespace plain_number {

static_assert(std::endian::native == std::endian::little);

inline constexpr uint64_t kEachByte = 0x0101010101010101;
inline constexpr int64_t kPowersOfTen[] = {1,       10,        100,        1000,       10'000,
                                           100'000, 1'000'000, 10'000'000, 100'000'000};

// Eight bytes, with each digit turned into its value.
inline uint64_t LoadDigits(const char* text) {
  uint64_t word;
  std::memcpy(&word, text, sizeof word);
  return word ^ ('0' * kEachByte);
}

// Zero if all the bytes are digits. Otherwise its lowest bit is in the first that is not.
inline uint64_t NonDigits(uint64_t digits) {
  return ((digits + 0x76 * kEachByte) | digits) & (0x80 * kEachByte);
}

// The number whose eight digits these are, the first byte being the highest.
inline int64_t JoinDigits(uint64_t digits) {
  digits = (digits * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FF;
  digits = (digits * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFF;
  return static_cast<int64_t>(digits * (10000 * 0x100000000 + 1) >> 32);
}

// One to eight bytes, all at once.
[[gnu::always_inline]] inline bool ReadShort(const char* text, size_t size, char decimal,
                                             double& value) {
  const uint64_t digits = LoadDigits(text) << (64 - 8 * size);
  const uint64_t others = NonDigits(digits);
  if (others == 0) {
    value = static_cast<double>(JoinDigits(digits));
    return (text[0] != '0') | (size == 1);
  }
  const size_t decimals = 7 - std::countr_zero(others) / 8;
  if ((others & (others - 1)) != 0 || size == 1 || text[size - 1 - decimals] != decimal)
    return false;
  const uint64_t before = (others >> 7) - 1;
  const uint64_t joined = (digits & before) << 8 | (digits & ~(before << 8 | 0xFF));
  // Both numbers are exact, so the quotient is correctly rounded.
  value = static_cast<double>(JoinDigits(joined)) / static_cast<double>(kPowersOfTen[decimals]);
  return true;
}

// Appends the digits at `text` to `number`, up to `end`, and returns where they stop.
[[gnu::always_inline]] inline const char* TakeDigits(const char* text, const char* end,
                                                     uint64_t& number) {
  while (true) {
    const uint64_t digits = LoadDigits(text);
    const auto count = std::min<size_t>(std::countr_zero(NonDigits(digits)) / 8, end - text);
    number =
        number * kPowersOfTen[count] + JoinDigits(digits << (32 - 4 * count) << (32 - 4 * count));
    text += count;
    if (count < 8) return text;
  }
}

// 1 / 10^k is a little above `mantissa` / 2^`shift`.
struct Reciprocal {
  uint64_t mantissa;
  int shift;
};

inline constexpr auto kReciprocals = [] {
  std::array<Reciprocal, 20> reciprocals{};
  uint64_t power = 1;
  for (size_t k = 1; k < reciprocals.size(); ++k) {
    const int shift = 63 + static_cast<int>(std::bit_width(power *= 10));
    reciprocals[k] = {static_cast<uint64_t>((__uint128_t{1} << shift) / power), shift};
  }
  return reciprocals;
}();

// `number` / 10^`decimals`, correctly rounded, for a number above 0 and 1 to 19 decimals. Declines
// if the quotient is too near the middle between two doubles for a 64-bit product to tell.
inline bool Divide(uint64_t number, size_t decimals, double& value) {
  const Reciprocal reciprocal = kReciprocals[decimals];
  const int zeros = std::countl_zero(number);
  uint64_t product = __uint128_t{number << zeros} * reciprocal.mantissa >> 64;
  const int is_low = static_cast<int>(~product >> 63);
  product <<= is_low;
  // The true product is less than 4 above this one, whose last 11 bits are rounded away.
  const uint64_t rest = product & 0x7FF;
  const uint64_t exponent = 1022 + 127 - reciprocal.shift - zeros - is_low;
  value = std::bit_cast<double>((exponent << 52) + (product >> 11) + (rest >> 10));
  return 0x400 - rest > 4;
}

[[gnu::noinline]] inline bool ReadAny(const char* text, const char* end, char decimal,
                                      double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto result = fast_float::from_chars_advanced(text, end, value, options);
  return result.ptr == end && result.ec == std::errc();
}

inline bool ReadLong(const char* text, const char* end, char decimal, double& value) {
  uint64_t number = 0;
  const char* mark = TakeDigits(text, end, number);
  if (mark == text || (text[0] == '0' && mark > text + 1)) return false;
  if (mark == end && end - text < 16) {
    value = static_cast<double>(number);
    return true;
  }
  // Twenty digits may overflow, unless the first is the 0 before the mark.
  if (mark + 1 < end && *mark == decimal && end - text <= 20 + (text[0] == '0') &&
      TakeDigits(mark + 1, end, number) == end && number != 0 &&
      Divide(number, end - mark - 1, value)) {
    return true;
  }
  return ReadAny(text, end, decimal, value) && value < 0x1p53;
}

}  // namespace plain_number

// ReadPlainNumber for up to eight digits alone, at half the cost.
[[gnu::always_inline]] inline bool ReadShortInteger(absl::string_view text, double& value) {
  if (text.size() - 1 >= 8) return false;
  const uint64_t digits = plain_number::LoadDigits(text.data()) << (64 - 8 * text.size());
  value = static_cast<double>(plain_number::JoinDigits(digits));
  return (plain_number::NonDigits(digits) == 0) & ((text[0] != '0') | (text.size() == 1));
}

// Declines integers that may be codes. Eight bytes must be readable after `text`.
[[gnu::always_inline]] inline bool ReadPlainNumber(absl::string_view text, char decimal,
                                                   double& value) {
  if (text.empty()) return false;
  const bool is_negative = text[0] == '-';
  const char* digits = text.data() + is_negative;
  const size_t size = text.size() - is_negative;
  const bool is_read =
      size - 1 < 8 ? plain_number::ReadShort(digits, size, decimal, value)
                   : size > 0 && plain_number::ReadLong(digits, digits + size, decimal, value);
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(value) | uint64_t{is_negative} << 63);
  return is_read;
}

}  // namespace tabserve::csv
