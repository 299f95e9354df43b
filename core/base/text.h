// Numbers and names as text, and the pieces that messages are made of.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/strings/string_view.h"

namespace tabserve {

// The shortest text that reads back as exactly `value`. Whole numbers have no decimal point.
std::string FormatNumber(double value);
void AppendNumber(double value, std::string& out);

// The finite number that the whole of `text` spells, in C's decimal notation.
std::optional<double> ParseNumber(absl::string_view text);

bool IsUtf8(absl::string_view text);

// `text` without the Unicode spaces around it.
absl::string_view TrimSpaces(absl::string_view text);

// `text` trimmed and in Unicode's composed form (NFC). Invalid UTF-8 is only trimmed.
std::string NormalizeText(absl::string_view text);

// As NormalizeText, with case folded too.
std::string FoldCase(absl::string_view text);

// Users' text made safe for a terminal or a log: valid UTF-8 with control characters escaped, cut
// to `max_bytes` with an ellipsis.
std::string Printable(absl::string_view text, size_t max_bytes = 64);

// The columns that printable text takes on a terminal.
size_t DisplayWidth(absl::string_view text);

// Printable text in single quotes.
std::string Quote(absl::string_view text);

// "'a', 'b' and 'c'", ending in "and 7 more" past `most` names.
std::string QuoteList(std::span<const std::string> names, size_t most = 8);

// "1 row", "3 rows". The plural defaults to the noun with an "s".
std::string Counted(size_t count, absl::string_view noun, absl::string_view plural = {});

// " Did you mean 'x'?" if one of `choices` is close to `word`, and otherwise nothing.
std::string DidYouMean(absl::string_view word, std::span<const std::string> choices);

}  // namespace tabserve
