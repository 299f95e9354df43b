#include "tabserve/train/derived/tokens.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

// Where one starts another, the longer comes first.
constexpr absl::string_view kSymbols[] = {"**", "<=", ">=", "==", "!=", "<", ">", "+",
                                          "-",  "*",  "/",  "%",  "(",  ")", ","};

bool IsInWord(char letter) {
  return absl::ascii_isalnum(letter) || letter == '_' || letter == '.' ||
         !absl::ascii_isascii(letter);
}

// A word, or a number with its exponent's sign.
Token TakeWord(absl::string_view& rest, size_t offset) {
  const auto word_end = [&](size_t from) {
    return std::find_if_not(rest.begin() + from, rest.end(), IsInWord) - rest.begin();
  };
  size_t size = word_end(0);
  if (size < rest.size() && (rest[size] == '-' || rest[size] == '+') &&
      ParseNumber(rest.substr(0, word_end(size + 1)))) {
    size = word_end(size + 1);
  }
  const absl::string_view text = rest.substr(0, size);
  rest.remove_prefix(size);
  return {ParseNumber(text) ? Token::kNumber : Token::kWord, std::string(text), offset};
}

// A doubled quote stands for itself. Returns false if the quote is not closed.
bool TakeQuoted(absl::string_view& rest, std::string& text) {
  const absl::string_view quote = rest.substr(0, 1);
  rest.remove_prefix(1);
  while (!rest.empty()) {
    if (absl::ConsumePrefix(&rest, quote) && !absl::StartsWith(rest, quote)) return true;
    text += rest.front();
    rest.remove_prefix(1);
  }
  return false;
}

}  // namespace

absl::Status FormulaError(absl::string_view formula, size_t offset, absl::string_view problem) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const size_t character = std::ranges::count_if(formula.substr(0, offset), starts_character) + 1;
  return InputError("at character ", character, " of ", Quote(formula), ", ", problem);
}

absl::StatusOr<std::vector<Token>> Tokenize(absl::string_view formula) {
  std::vector<Token> tokens;
  absl::string_view rest = formula;
  while (!(rest = absl::StripLeadingAsciiWhitespace(rest)).empty()) {
    const size_t offset = formula.size() - rest.size();
    const char first = rest.front();
    if (IsInWord(first)) {
      tokens.push_back(TakeWord(rest, offset));
    } else if (first == '`' || first == '\'' || first == '"') {
      tokens.push_back({first == '`' ? Token::kQuotedName : Token::kText, "", offset});
      if (!TakeQuoted(rest, tokens.back().text)) {
        return FormulaError(formula, offset, "a quote opens and is not closed.");
      }
    } else {
      const auto take = [&](absl::string_view symbol) {
        return absl::ConsumePrefix(&rest, symbol);
      };
      const auto* symbol = std::ranges::find_if(kSymbols, take);
      if (symbol == std::end(kSymbols)) {
        return FormulaError(
            formula, offset,
            absl::StrCat(Quote(rest.substr(0, 1)),
                         " has no meaning. The operators are + - * / % ** < <= > >= "
                         "== != and, or, not; backticks quote a column's name."));
      }
      tokens.push_back({Token::kSymbol, std::string(*symbol), offset});
    }
  }
  tokens.push_back({Token::kEnd, "", formula.size()});
  return tokens;
}

}  // namespace tabserve
