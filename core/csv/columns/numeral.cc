#include "tabserve/csv/columns/numeral.h"

#include <algorithm>
#include <span>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "tabserve/base/text.h"

namespace tabserve::csv {
namespace {

// Where one ends another, the longer comes first.
constexpr absl::string_view kUnits[] = {"US$", "R$", "A$", "C$", "HK$", "$",   "%",   "€",
                                        "£",   "¥",  "￥", "₹",  "₩",   "₽",   "₺",   "₪",
                                        "₫",   "₴",  "₦",  "฿",  "₱",   "¢",   "％",  "元",
                                        "円",  "zł", "Kč", "kr", "USD", "EUR", "GBP", "CHF"};
constexpr absl::string_view kMinusSigns[] = {"-", "\u2212", "\u2013"};
constexpr absl::string_view kGroupSeparators[] = {",",      ".",      " ",      "'",
                                                  "\u00A0", "\u202F", "\u2009", "\u2019"};

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

// Takes one of `choices` off the front of `text`, and returns it; or nothing.
absl::string_view TakeAny(absl::string_view& text, std::span<const absl::string_view> choices) {
  if (text.empty() || IsDigit(text.front())) return {};
  for (const absl::string_view choice : choices) {
    if (text.front() == choice.front() && absl::ConsumePrefix(&text, choice)) return choice;
  }
  return {};
}

// The digits of a number, copied in C's notation.
class PlainText {
 public:
  absl::string_view view() const { return {letters_, size_}; }
  bool has_overflowed() const { return size_ == sizeof letters_; }

  void Add(char letter) {
    if (!has_overflowed()) letters_[size_++] = letter;
  }

  size_t TakeDigits(absl::string_view& text) {
    const size_t count = std::ranges::find_if_not(text, IsDigit) - text.begin();
    for (const char digit : text.substr(0, count)) Add(digit);
    text.remove_prefix(count);
    return count;
  }

 private:
  // The largest double, written out in full, has 309 digits.
  char letters_[400];
  size_t size_ = 0;
};

// Takes the groups after the first in 1,234,567 or, as in India, 12,34,567.
bool TakeGroups(absl::string_view& text, char decimal, size_t first_size, PlainText& plain) {
  absl::string_view rest = text;
  const absl::string_view separator = TakeAny(rest, kGroupSeparators);
  if (separator.empty() || separator[0] == decimal || rest.empty() || !IsDigit(rest[0]))
    return true;
  if (first_size == 0 || first_size > 3 || plain.view()[0] == '0') return false;
  const size_t inner_size = separator == "," && first_size < 3 ? 2 : 3;
  size_t size = 3;
  while (absl::StartsWith(text, separator) && text.size() > separator.size() &&
         IsDigit(text[separator.size()])) {
    text.remove_prefix(separator.size());
    size = plain.TakeDigits(text);
    if (size != 3 && size != inner_size) return false;
  }
  return size == 3;
}

// Takes a number with no sign or unit.
bool TakeMagnitude(absl::string_view& text, char decimal, Numeral& numeral) {
  PlainText plain;
  size_t digits = plain.TakeDigits(text);
  if (!TakeGroups(text, decimal, digits, plain)) return false;
  numeral.is_integer = text.empty() || text[0] != decimal;
  if (!numeral.is_integer) {
    text.remove_prefix(1);
    plain.Add('.');
    digits += plain.TakeDigits(text);
  }
  if (digits == 0) return false;
  if (text.size() > 1 && (text[0] == 'e' || text[0] == 'E') && !absl::StartsWith(text, "EUR")) {
    text.remove_prefix(1);
    plain.Add('e');
    if (!TakeAny(text, kMinusSigns).empty()) {
      plain.Add('-');
    } else {
      absl::ConsumePrefix(&text, "+");
    }
    plain.TakeDigits(text);
    numeral.is_integer = false;
  }
  numeral.has_leading_zero = numeral.is_integer && digits > 1 && plain.view()[0] == '0';
  const std::optional<double> value = ParseNumber(plain.view());
  numeral.value = value.value_or(0);
  return value && !plain.has_overflowed();
}

// A spreadsheet's accounting format shows 0 as a dash beside the currency: "$ -" or "- €".
bool IsAccountantsZero(absl::string_view text) {
  if (!absl::ConsumeSuffix(&text, "-") && !absl::ConsumePrefix(&text, "-")) return false;
  const absl::string_view unit = TrimSpaces(text);
  return unit.size() < text.size() && std::ranges::count(kUnits, unit) > 0;
}

}  // namespace

std::optional<Numeral> ReadNumeral(absl::string_view text, char decimal) {
  if (IsAccountantsZero(text)) return Numeral{.is_integer = true};
  // Accountants write a negative amount in brackets.
  const bool is_bracketed = text.size() > 2 && text.front() == '(' && text.back() == ')';
  if (is_bracketed) text = text.substr(1, text.size() - 2);
  bool has_minus = !TakeAny(text, kMinusSigns).empty();
  const bool has_sign = has_minus || absl::ConsumePrefix(&text, "+");
  Numeral numeral{.unit = TakeAny(text, kUnits)};
  if (!numeral.unit.empty()) {
    // With no space, USD100 is more likely a code than an amount.
    const absl::string_view amount = TrimSpaces(text);
    const char last = numeral.unit.back();
    if (last >= 'A' && last <= 'z' && amount.size() == text.size()) return std::nullopt;
    text = amount;
    if (!has_sign) has_minus = !TakeAny(text, kMinusSigns).empty();
  }
  const absl::string_view magnitude = text;
  if (!TakeMagnitude(text, decimal, numeral)) return std::nullopt;
  // Ledgers put the minus last. A bare 2- is a grade.
  if (text == "-" && !has_sign && !has_minus && !numeral.is_integer) {
    has_minus = absl::ConsumePrefix(&text, "-");
  }
  if (!text.empty() && numeral.unit.empty()) {
    text = TrimSpaces(text);
    numeral.unit = TakeAny(text, kUnits);
  }
  if (!text.empty()) return std::nullopt;
  // A bare (1) is a label.
  if (is_bracketed && (has_sign || has_minus ||
                       (numeral.unit.empty() && std::ranges::all_of(magnitude, IsDigit)))) {
    return std::nullopt;
  }
  if (has_minus || is_bracketed) numeral.value = -numeral.value;
  return numeral;
}

}  // namespace tabserve::csv
