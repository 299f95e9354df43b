#include "tabserve/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <utf8proc.h>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fast_float/fast_float.h"

namespace tabserve {
namespace {

const utf8proc_uint8_t* Bytes(absl::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

struct Character {
  // Negative if the first byte starts no valid sequence.
  utf8proc_int32_t code_point;
  size_t bytes;
};

Character FirstCharacter(absl::string_view text) {
  utf8proc_int32_t code_point = -1;
  const auto bytes = utf8proc_iterate(Bytes(text), std::ssize(text), &code_point);
  return bytes > 0 ? Character{code_point, static_cast<size_t>(bytes)} : Character{-1, 1};
}

bool IsAscii(absl::string_view text) { return std::ranges::all_of(text, absl::ascii_isascii); }

bool IsSpace(utf8proc_int32_t code_point) {
  if (code_point < 0) return false;
  if (code_point < 0x80) return absl::ascii_isspace(static_cast<unsigned char>(code_point));
  return utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS;
}

// The ASCII twin of a no-break space or of a full-width letter. Unicode's own compatibility forms
// go too far: they would make one value of m² and m2.
utf8proc_int32_t PlainTwin(utf8proc_int32_t code_point, void*) {
  if (code_point >= 0xFF01 && code_point <= 0xFF5E) return code_point - 0xFF01 + '!';
  return code_point >= 0x80 && IsSpace(code_point) ? ' ' : code_point;
}

std::string Compose(absl::string_view text, int more_options,
                    utf8proc_custom_func replace = nullptr) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options);
  const auto size =
      utf8proc_map_custom(Bytes(text), std::ssize(text), &mapped, options, replace, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  if (size < 0) return std::string(text);
  return {reinterpret_cast<const char*>(mapped), static_cast<size_t>(size)};
}

// Counts insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> before(b.size() + 1), previous(b.size() + 1), current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      current[j] = std::min(
          {previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], before[j - 2] + 1);
      }
    }
  }
  return current.back();
}

}  // namespace

void AppendNumber(double value, std::string& out) {
  char buffer[32];
  // The shortest form of 100000 is 1e+05, which no one expects of a label or a count.
  const bool whole = std::abs(value) < 1e18 && value == std::trunc(value);
  const auto result = whole
                          ? std::to_chars(buffer, std::end(buffer), value, std::chars_format::fixed)
                          : std::to_chars(buffer, std::end(buffer), value);
  out.append(buffer, result.ptr);
}

std::string FormatNumber(double value) {
  std::string text;
  AppendNumber(value, text);
  return text;
}

std::optional<double> ParseNumber(absl::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool IsUtf8(absl::string_view text) {
  if (IsAscii(text)) return true;
  while (!text.empty()) {
    const Character first = FirstCharacter(text);
    if (first.code_point < 0) return false;
    text.remove_prefix(first.bytes);
  }
  return true;
}

absl::string_view TrimSpaces(absl::string_view text) {
  while (!text.empty()) {
    const Character first = FirstCharacter(text);
    if (!IsSpace(first.code_point)) break;
    text.remove_prefix(first.bytes);
  }
  while (!text.empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && (text[start] & 0xC0) == 0x80) --start;
    const Character last = FirstCharacter(text.substr(start));
    if (!IsSpace(last.code_point) || start + last.bytes != text.size()) break;
    text.remove_suffix(last.bytes);
  }
  return text;
}

std::string NormalizeText(absl::string_view text) {
  text = TrimSpaces(text);
  return IsAscii(text) ? std::string(text) : Compose(text, 0);
}

std::string FoldCase(absl::string_view text) {
  text = TrimSpaces(text);
  return IsAscii(text) ? absl::AsciiStrToLower(text) : Compose(text, UTF8PROC_CASEFOLD, PlainTwin);
}

std::string Printable(absl::string_view text, size_t max_bytes) {
  std::string out;
  while (!text.empty()) {
    const auto [code_point, bytes] = FirstCharacter(text);
    const bool shown = code_point >= 0 && utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC;
    const std::string piece =
        shown ? std::string(text.substr(0, bytes))
              : absl::StrFormat("\\x%02x", code_point >= 0 ? code_point : *Bytes(text));
    if (out.size() + piece.size() > max_bytes) return out + "...";
    out += piece;
    text.remove_prefix(bytes);
  }
  return out;
}

size_t DisplayWidth(absl::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character first = FirstCharacter(text);
    width += first.code_point < 0 ? 1 : utf8proc_charwidth(first.code_point);
    text.remove_prefix(first.bytes);
  }
  return width;
}

std::string Quote(absl::string_view text) { return absl::StrCat("'", Printable(text), "'"); }

std::string QuoteList(std::span<const std::string> names, size_t most) {
  const size_t shown = std::min(names.size(), most);
  std::string out;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) out += i + 1 == names.size() ? " and " : ", ";
    out += Quote(names[i]);
  }
  if (shown < names.size()) absl::StrAppend(&out, " and ", names.size() - shown, " more");
  return out;
}

std::string Counted(size_t count, absl::string_view noun, absl::string_view plural) {
  if (count == 1) return absl::StrCat("1 ", noun);
  return plural.empty() ? absl::StrCat(count, " ", noun, "s") : absl::StrCat(count, " ", plural);
}

std::string DidYouMean(absl::string_view word, std::span<const std::string> choices) {
  // The search is quadratic in the word's length, and the word may come from a request.
  constexpr size_t kLongestWord = 128;
  if (word.size() > kLongestWord) return "";
  const std::string folded = FoldCase(word);
  size_t best_distance = std::min<size_t>(folded.size() / 3, 4) + 1;
  const std::string* best = nullptr;
  for (const std::string& choice : choices) {
    const auto length_gap = static_cast<size_t>(std::abs(std::ssize(choice) - std::ssize(folded)));
    if (length_gap >= best_distance) continue;
    if (const size_t distance = EditDistance(folded, FoldCase(choice)); distance < best_distance) {
      best_distance = distance;
      best = &choice;
    }
  }
  if (best == nullptr) return "";
  const bool looks_alike = *best != word && Compose(*best, 0) == Compose(word, 0);
  return absl::StrCat(" Did you mean ", Quote(*best), "?",
                      looks_alike ? " Its accents are in another Unicode form, so copy it." : "");
}

}  // namespace tabserve
