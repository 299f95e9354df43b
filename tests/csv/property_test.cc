// Seeded tables, written in every form and read back; and the quick paths against plain ones.
#include <algorithm>
#include <bit>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"

#include "tabserve/base/random.h"
#include "tabserve/base/text.h"
#include "tabserve/csv/columns/numeral.h"
#include "tabserve/csv/columns/plain_number.h"
#include "tabserve/csv/text/split.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tests/csv/helpers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

std::string Pick(Random& random, const Texts& choices) {
  return choices[random.Below(choices.size())];
}

// One way to save a table.
struct Style {
  explicit Style(Random& random)
      : delimiter(Pick(random, {",", ";", "\t", "|"})),
        line_end(Pick(random, {"\n", "\r\n", "\r"})),
        padding(Pick(random, {"", "", " "})),
        decimal(Pick(random, {".", ","})),
        grouping(Pick(random, {"", decimal == "." ? "," : ".", "\u00A0", "'"})),
        minus(Pick(random, {"-", "\u2212"})),
        unit(Pick(random, {"", "", "%", " €"})),
        marker(Pick(random, {"", "NA", "N/A", "NaN", "null", "?", "#N/A"})),
        date_format(Pick(
            random, {"%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"})),
        preamble(Pick(random, {"", "Sales", "# made by a script, twice", "sep=" + delimiter})),
        trailing(Pick(random, {"", "", delimiter + delimiter})),
        quotes_all(random.Below(3) == 0),
        has_index(random.Below(4) == 0) {}

  std::string Amount(int64_t cents) const {
    std::string whole = std::to_string(std::abs(cents) / 100);
    for (auto at = std::ssize(whole) - 3; at > 0; at -= 3) whole.insert(at, grouping);
    return absl::StrFormat("%s%s%s%02d%s", cents < 0 ? minus : "", whole, decimal,
                           std::abs(cents) % 100, unit);
  }

  std::string Row(const std::string& index, Texts cells) const {
    if (has_index) cells.insert(cells.begin(), index);
    for (std::string& cell : cells) {
      if (quotes_all || cell.find_first_of(delimiter + "\"\r\n") != std::string::npos) {
        cell = '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
      }
      cell = padding + cell + padding;
    }
    return absl::StrJoin(cells, delimiter) + trailing + line_end;
  }

  std::string delimiter, line_end, padding, decimal, grouping, minus, unit, marker, date_format,
      preamble, trailing;
  bool quotes_all;
  bool has_index;
};

struct Saved {
  std::string bytes;
  std::vector<Texts> truth = {
      {"amount:number"}, {"城市:category"}, {"day:datetime"}, {"code:category"}};
};

Saved SaveRandomTable(uint64_t seed, size_t rows) {
  const Texts words = {"Zürich",
                       "宁波",
                       "القاهرة",
                       "a,b;c|d",
                       "say \"hi\"",
                       "two\nlines",
                       "two\r\nlines",
                       "the same start, one middle, the same end",
                       "the same start, two middle, the same end"};
  Random random(seed);
  const Style style(random);
  Saved saved{Pick(random, {"", "\xEF\xBB\xBF"})};
  if (!style.preamble.empty()) saved.bytes += style.preamble + style.line_end;
  saved.bytes += style.Row("", {"amount", "城市", "day", "code"});
  for (size_t row = 0; row < rows; ++row) {
    const int64_t cents =
        static_cast<int64_t>(random.Below(2'000'000'000) >> random.Below(30)) - 50'000;
    // The first date, in the middle of a month, proves the order.
    const int64_t seconds =
        86400 * (row == 0 ? 19'000 + 12 : static_cast<int64_t>(random.Below(20'000)));
    const std::string word = Pick(random, words);
    const std::string code = absl::StrFormat("%06d", random.Below(100'000));
    Texts truth = {FormatNumber(static_cast<double>(cents) / 100), word, FormatDatetime(seconds),
                   code};
    Texts cells = {
        style.Amount(cents), word,
        absl::FormatTime(style.date_format, absl::FromUnixSeconds(seconds), absl::UTCTimeZone()),
        code};
    if (const size_t gap = random.Below(20); gap < cells.size() && row > 0) {
      truth[gap] = "";
      cells[gap] = style.marker;
    }
    for (size_t column = 0; column < truth.size(); ++column)
      saved.truth[column].push_back(truth[column]);
    if (random.Below(30) == 0)
      saved.bytes += Repeated(style.delimiter, random.Below(5)) + style.line_end;
    saved.bytes += style.Row(std::to_string(row), cells);
  }
  if (random.Below(2) == 0) saved.bytes.resize(saved.bytes.size() - style.line_end.size());
  if (random.Below(4) == 0) saved.bytes = Gzipped(saved.bytes);
  return saved;
}

TEST(AnyForm, ReadsBackWholeAndInBlocks) {
  const auto none = std::make_shared<const Texts>();
  const std::vector<csv::WantedColumn> wanted = {{"amount", ColumnType::kNumber},
                                                 {"城市", ColumnType::kCategory, {}, "", none},
                                                 {"day", ColumnType::kDatetime},
                                                 {"code", ColumnType::kCategory, {}, "", none}};
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const Saved saved = SaveRandomTable(seed, seed < 4 ? 30'000 : 1 + seed % 40);
    SCOPED_TRACE(absl::StrCat("seed ", seed, ": ", Printable(saved.bytes, 400)));
    ASSERT_EQ(ShownTable(saved.bytes), saved.truth);
    ASSERT_EQ(ValueOrThrow(ShownBlocks(saved.bytes, wanted)), saved.truth);
  }
}

std::vector<uint32_t> CellEndsByteByByte(const std::string& text) {
  enum { kStart, kPlain, kQuoted, kClosed } state = kStart;
  std::vector<uint32_t> ends = {~0u};
  for (uint32_t at = 0; at < text.size(); ++at) {
    if (state == kQuoted) {
      if (text[at] == '"') state = kClosed;
    } else if (text[at] == ',' || text[at] == '\n' || text[at] == '\r') {
      ends.push_back(at);
      state = kStart;
    } else if (text[at] == '"' && state != kPlain) {
      state = kQuoted;
    } else if (text[at] != ' ' || state != kStart) {
      state = kPlain;
    }
  }
  return ends;
}

TEST(Split, AgreesWithAStateMachineOnEveryCpu) {
  const Texts tidy = {"abc,", "\"a,b\",", "\"\"\"\"\n", "\"a\r\nb\"\r\n", ","};
  const Texts wild = {"a", "\"", "\"\"", ",", " ", "\n", "\r"};
  ForEachVectorTarget([&] {
    Random random(1);
    csv::Splits splits;
    for (int round = 0; round < 1000; ++round) {
      std::string text;
      while (text.size() < round % 300)
        text += Pick(random, random.Below(1 + round % 20) == 0 ? wild : tidy);
      const std::string padded = text + std::string(csv::kPadding, round % 2 == 0 ? ',' : '"');
      csv::Split({padded.data(), text.size()}, ',', splits);
      ASSERT_THAT(splits.cell_ends, ::testing::ElementsAreArray(CellEndsByteByByte(text))) << text;
    }
  });
}

TEST(PlainNumber, GivesTheBitsThatTheGeneralReaderGives) {
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 200'000; ++round) {
    std::string text;
    for (size_t size = 1 + random.Below(24); text.size() < size;) {
      text +=
          random.Below(8) == 0 ? "...-e,0/:\xB9"[random.Below(10)] : "0123456789"[random.Below(10)];
    }
    // Few of those are halfway between two doubles, where rounding is hardest.
    if (round % 4 == 0)
      text = absl::StrCat((uint64_t{1} << 50) + (random.Next() >> 11),
                          Pick(random, {".5", ".25", ".125", ".499", ".501"}));
    const std::string padded = text + "1234567.1234567.";
    double value = 0;
    if (!csv::ReadPlainNumber({padded.data(), text.size()}, '.', value)) continue;
    const std::optional<csv::Numeral> numeral = csv::ReadNumeral(text, '.');
    ASSERT_TRUE(numeral && !numeral->has_leading_zero && !numeral->is_too_long()) << text;
    ASSERT_EQ(std::bit_cast<uint64_t>(value),
              std::bit_cast<uint64_t>(std::strtod(text.c_str(), nullptr)))
        << text;
    ASSERT_EQ(value, numeral->value) << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 50'000);
}

}  // namespace
}  // namespace tabserve::testing
