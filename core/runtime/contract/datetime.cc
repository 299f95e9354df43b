#include "tabserve/runtime/contract/datetime.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"

#include "tabserve/base/text.h"

namespace tabserve {
namespace {

constexpr absl::string_view kMonths[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
constexpr absl::string_view kWeekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};

struct Digits {
  int value = 0;
  int count = 0;

  bool is_short() const { return count == 1 || count == 2; }
};

// Each call consumes what it recognizes, and nothing otherwise.
class Cursor {
 public:
  explicit Cursor(absl::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  char next() const { return at_end() ? '\0' : rest_.front(); }

  bool Take(char letter) {
    if (at_end() || rest_.front() != letter) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool TakeWord(absl::string_view word) {
    if ((next() | ' ') != (word[0] | ' ') || !absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void SkipAny(absl::string_view letters) {
    while (!at_end() && std::ranges::count(letters, rest_.front()) > 0) rest_.remove_prefix(1);
  }

  Digits TakeDigits(int most) {
    Digits digits;
    for (; digits.count < most && next() >= '0' && next() <= '9'; ++digits.count) {
      digits.value = digits.value * 10 + (next() - '0');
      rest_.remove_prefix(1);
    }
    return digits;
  }

  // The position, from 1, of the name whose first three letters or more come next; 0 for none.
  int TakeName(std::span<const absl::string_view> names) {
    const size_t size = std::ranges::find_if_not(rest_, absl::ascii_isalpha) - rest_.begin();
    for (size_t i = 0; size >= 3 && i < names.size(); ++i) {
      if (names[i][0] != (rest_[0] | ' ') ||
          !absl::StartsWithIgnoreCase(names[i], rest_.substr(0, size)))
        continue;
      rest_.remove_prefix(size);
      return static_cast<int>(i) + 1;
    }
    return 0;
  }

 private:
  absl::string_view rest_;
};

using Date = std::optional<std::chrono::sys_days>;

[[gnu::always_inline]] inline Date MakeDate(Digits year, int month, int day) {
  if (year.count == 2) year.value += year.value < 69 ? 2000 : 1900;
  const std::chrono::year_month_day date{std::chrono::year(year.value), std::chrono::month(month),
                                         std::chrono::day(day)};
  if ((year.count != 2 && year.count != 4) || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date);
}

bool IsDateSeparator(char letter) { return letter == '-' || letter == '/' || letter == '.'; }

// What follows the year in 2024-01-31, 2024/1/31, 2024-Jan-31, 2024-01 and 2024年1月31日.
Date ReadAfterYear(Digits year, Cursor& cursor) {
  const char separator = cursor.next();
  if (!IsDateSeparator(separator)) {
    if (!cursor.TakeWord("年")) return std::nullopt;
    const int month = cursor.TakeDigits(2).value;
    const int day = cursor.TakeWord("月") ? cursor.TakeDigits(2).value : 0;
    return cursor.TakeWord("日") ? MakeDate(year, month, day) : std::nullopt;
  }
  cursor.Take(separator);
  const Digits digits = cursor.TakeDigits(2);
  const int month = digits.count > 0 ? digits.value : cursor.TakeName(kMonths);
  if (cursor.Take(separator)) return MakeDate(year, month, cursor.TakeDigits(2).value);
  // Part numbers look like a year and a month too, so only likely years count.
  const bool is_month = separator == '-' && digits.count == 2 && cursor.at_end() &&
                        year.value >= 1800 && year.value < 2200;
  return is_month ? MakeDate(year, month, 1) : std::nullopt;
}

void SkipAfterDay(Cursor& cursor) {
  for (const absl::string_view ending : {"st", "nd", "rd", "th"}) {
    if (cursor.TakeWord(ending)) break;
  }
  cursor.SkipAny(" ,.-/");
}

// January 31, 2024 and Jan 2024.
Date ReadFromMonthName(Cursor& cursor) {
  const int month = cursor.TakeName(kMonths);
  cursor.SkipAny(" .-/");
  const Digits day = cursor.TakeDigits(4);
  if (day.count == 4) return MakeDate(day, month, 1);
  if (!day.is_short()) return std::nullopt;
  SkipAfterDay(cursor);
  return MakeDate(cursor.TakeDigits(4), month, day.value);
}

// What follows the first number in 31/01/2024, 1-31-24 and 31 Jan 2024.
Date ReadAfterDayOrMonth(Digits first, Cursor& cursor, absl::string_view format) {
  const Cursor start = cursor;
  const char separator = cursor.next();
  const Digits second =
      IsDateSeparator(separator) && cursor.Take(separator) ? cursor.TakeDigits(2) : Digits();
  if (second.count == 0) {
    cursor = start;
    SkipAfterDay(cursor);
    const int month = cursor.TakeName(kMonths);
    cursor.SkipAny(" ,.-/");
    return MakeDate(cursor.TakeDigits(4), month, first.value);
  }
  if (!cursor.Take(separator)) return std::nullopt;
  const Digits year = cursor.TakeDigits(4);
  const bool is_version = separator == '.' && year.count == 2 && first.count + second.count < 4;
  if (is_version || (format.empty() && first.value != second.value)) return std::nullopt;
  return absl::StartsWith(format, "%m") ? MakeDate(year, first.value, second.value)
                                        : MakeDate(year, second.value, first.value);
}

Date ReadDate(Cursor& cursor, absl::string_view format) {
  if (absl::ascii_isalpha(cursor.next()) && cursor.TakeName(kWeekdays) > 0) cursor.SkipAny(" ,.");
  const Digits first = cursor.TakeDigits(8);
  if (first.count == 0) return ReadFromMonthName(cursor);
  if (first.count == 4) return ReadAfterYear(first, cursor);
  if (first.is_short()) return ReadAfterDayOrMonth(first, cursor, format);
  if (first.count != 8) return std::nullopt;
  return MakeDate({first.value / 10000, 4}, first.value / 100 % 100, first.value % 100);
}

double ReadFraction(Cursor& cursor) {
  const Digits digits = cursor.TakeDigits(9);
  cursor.SkipAny("0123456789");
  double scale = 1;
  for (int i = 0; i < digits.count; ++i) scale *= 10;
  return digits.value / scale;
}

// Seconds ahead of UTC.
std::optional<int> ReadOffset(Cursor& cursor) {
  cursor.SkipAny(" ");
  if (cursor.TakeWord("z")) return 0;
  if (!cursor.TakeWord("utc")) cursor.TakeWord("gmt");
  const int sign = cursor.Take('+') ? 1 : cursor.Take('-') ? -1 : 0;
  if (sign == 0) return 0;
  const Digits hours = cursor.TakeDigits(2);
  const bool has_colon = cursor.Take(':');
  const Digits minutes = cursor.TakeDigits(2);
  if (hours.count == 0 || hours.value > 23 || minutes.value > 59) return std::nullopt;
  if (minutes.count != 2 && (has_colon || minutes.count != 0)) return std::nullopt;
  return sign * (hours.value * 3600 + minutes.value * 60);
}

// Seconds from the date's midnight in UTC.
std::optional<double> ReadTime(Cursor& cursor) {
  const bool is_iso = cursor.Take('T') || cursor.Take('t');
  if (!is_iso && !cursor.Take(' ') && !cursor.Take(',')) return std::nullopt;
  cursor.SkipAny(" ");
  Digits hour = cursor.TakeDigits(2);
  const bool has_colons = cursor.Take(':');
  const Digits minute = cursor.TakeDigits(2);
  const bool has_seconds = has_colons ? cursor.Take(':') : absl::ascii_isdigit(cursor.next());
  const Digits second = has_seconds ? cursor.TakeDigits(2) : Digits{0, 2};
  const bool has_fraction = has_seconds && (cursor.Take('.') || cursor.Take(','));
  const double fraction = has_fraction ? ReadFraction(cursor) : 0;
  const bool has_minutes = minute.count == 2 && (has_colons || is_iso);
  const bool is_hour_alone = is_iso && !has_colons && minute.count == 0;
  if (hour.count == 0 || second.count != 2 || !(has_minutes || is_hour_alone)) return std::nullopt;

  std::optional<int> offset = 0;
  if (!cursor.at_end()) {
    cursor.SkipAny(" ");
    if (const bool is_pm = cursor.TakeWord("pm"); is_pm || cursor.TakeWord("am")) {
      if (hour.value > 12) return std::nullopt;
      hour.value = hour.value % 12 + (is_pm ? 12 : 0);
    }
    offset = ReadOffset(cursor);
  }
  // ISO 8601 allows a leap second, and 24:00 for the end of a day.
  const int seconds = hour.value * 3600 + minute.value * 60 + second.value;
  if (!offset || minute.value > 59 || second.value > 60 || seconds > 86400) return std::nullopt;
  return (seconds - *offset) + fraction;
}

double SecondsAt(std::chrono::sys_days date) {
  return static_cast<double>(date.time_since_epoch().count()) * 86400;
}

// 2024-01-31 and 2024-01-31T23:59:59, which most dates are, at a fraction of a Cursor's cost.
std::optional<double> ReadCommonForm(absl::string_view text) {
  const bool has_time = text.size() == 19 && (text[10] == 'T' || text[10] == ' ') &&
                        text[13] == ':' && text[16] == ':';
  if ((text.size() != 10 && !has_time) || text[4] != '-' || text[7] != '-') return std::nullopt;
  bool is_valid = true;
  const auto two_digits = [&](size_t at, int most) {
    const auto tens = static_cast<uint8_t>(text[at] - '0');
    const auto ones = static_cast<uint8_t>(text[at + 1] - '0');
    is_valid &= (ones <= 9) & (tens * 10 + ones <= most);
    return tens * 10 + ones;
  };
  const Date date = MakeDate({two_digits(0, 99) * 100 + two_digits(2, 99), 4}, two_digits(5, 12),
                             two_digits(8, 31));
  const int time =
      has_time ? two_digits(11, 23) * 3600 + two_digits(14, 59) * 60 + two_digits(17, 59) : 0;
  if (!date || !is_valid) return std::nullopt;
  return SecondsAt(*date) + time;
}

}  // namespace

std::optional<double> ParseDatetime(absl::string_view text, absl::string_view format) {
  if (const std::optional<double> seconds = ReadCommonForm(text)) return seconds;
  if (text.empty()) return std::nullopt;
  const bool is_trimmed = absl::ascii_isalnum(text.front()) && absl::ascii_isalnum(text.back());
  Cursor cursor(is_trimmed ? text : TrimSpaces(text));
  const Date date = ReadDate(cursor, format);
  if (!date) return std::nullopt;
  const std::optional<double> time = cursor.at_end() ? 0.0 : ReadTime(cursor);
  if (!time || !cursor.at_end()) return std::nullopt;
  return SecondsAt(*date) + *time;
}

std::string FormatDatetime(double seconds) {
  // Beyond this the microseconds would not fit an integer.
  if (!(std::abs(seconds) < 9e12)) return FormatNumber(seconds);
  const double whole = std::floor(seconds);
  const double microseconds = std::round((seconds - whole) * 1e6);
  const double nanoseconds =
      whole + microseconds / 1e6 == seconds ? microseconds * 1e3 : (seconds - whole) * 1e9;
  const absl::Time time = absl::FromUnixSeconds(static_cast<int64_t>(whole)) +
                          absl::Nanoseconds(std::llround(nanoseconds));
  const bool is_midnight = std::fmod(seconds, 86400) == 0;
  return absl::FormatTime(is_midnight ? "%E4Y-%m-%d" : "%E4Y-%m-%dT%H:%M:%E*S", time,
                          absl::UTCTimeZone());
}

}  // namespace tabserve
