// The quick way to read the numbers that programs write. Whatever it declines goes to ReadNumeral,
// which gives the same value for whatever it accepts.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"
#include "fast_float/fast_float.h"

namespace tabserve::csv {
namespace plain_number {

static_assert(std::endian::native == std::endian::little);

inline constexpr uint64_t kEachByte = 0x0101010101010101;
inline constexpr double kPowersOfTen[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};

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
inline bool ReadShort(const char* text, size_t size, char decimal, double& value) {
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
  value = static_cast<double>(JoinDigits(joined)) / kPowersOfTen[decimals];
  return true;
}

inline bool ReadLong(const char* text, size_t size, char decimal, double& value) {
  const bool may_be_code = text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  if (may_be_code || text[0] == '-') return false;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto result = fast_float::from_chars_advanced(text, text + size, value, options);
  return result.ptr == text + size && result.ec == std::errc() && value < 0x1p53;
}

}  // namespace plain_number

// Declines integers that may be codes. Eight bytes must be readable after `text`.
inline bool ReadPlainNumber(absl::string_view text, char decimal, double& value) {
  if (text.empty()) return false;
  const bool is_negative = text[0] == '-';
  const char* digits = text.data() + is_negative;
  const size_t size = text.size() - is_negative;
  const bool is_read = size - 1 < 8
                           ? plain_number::ReadShort(digits, size, decimal, value)
                           : size > 0 && plain_number::ReadLong(digits, size, decimal, value);
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(value) | uint64_t{is_negative} << 63);
  return is_read;
}

}  // namespace tabserve::csv
