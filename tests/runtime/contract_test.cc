#include <cmath>
#include <map>

#include "tabserve/base/random.h"
#include "tabserve/runtime/contract/column_matcher.h"
#include "tabserve/runtime/drift/bins.h"
#include "tabserve/runtime/predictor.h"
#include "tests/support/status_matchers.h"
#include "tests/support/toy_model.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;

absl::StatusOr<Vocabulary> VocabularyOf(const std::vector<std::string>& values,
                                        fitted::Categories::Kind kind = fitted::Categories::TEXTS,
                                        bool case_sensitive = false) {
  fitted::Categories categories;
  categories.set_kind(kind);
  categories.set_case_sensitive(case_sensitive);
  for (const std::string& value : values) categories.add_values(value);
  return Vocabulary::Create(categories);
}

TEST(Vocabulary, FindsOtherSpellingsOfWordsButNotOfShortCodes) {
  const Vocabulary words = ValueOrThrow(VocabularyOf({"Zürich", "No", "mW", "a", "°C"}));
  EXPECT_EQ(words.FindText(" Zürich\u00a0"), 0);
  EXPECT_EQ(words.FindText("Zu\u0308rich"), 0);
  EXPECT_EQ(words.FindText("ZÜRICH"), 0);
  EXPECT_EQ(words.FindText("NO"), 1);
  EXPECT_EQ(words.FindText(" mW"), 2);
  for (const char* other : {"MW", "A", "°c", "Zurich", "\xff"}) {
    EXPECT_EQ(words.FindText(other), kUnknownCode) << other;
  }
}

TEST(Vocabulary, KeepsCaseWhenToldTo) {
  const Vocabulary words = ValueOrThrow(VocabularyOf({"Paris"}, fitted::Categories::TEXTS, true));
  EXPECT_EQ(words.FindText("Paris "), 0);
  EXPECT_EQ(words.FindText("paris"), kUnknownCode);
}

TEST(Vocabulary, DoesNotGuessBetweenTwoSpellingsThatItKnows) {
  const Vocabulary words = ValueOrThrow(VocabularyOf({"Paris", "PARIS"}));
  EXPECT_EQ(words.FindText("PARIS"), 1);
  EXPECT_EQ(words.FindText("paris"), kUnknownCode);
}

TEST(Vocabulary, FindsANumberInAnyForm) {
  const Vocabulary numbers = ValueOrThrow(VocabularyOf({"0", "3"}, fitted::Categories::NUMBERS));
  EXPECT_EQ(numbers.FindNumber(3), 1);
  EXPECT_EQ(numbers.FindText("3.0"), 1);
  EXPECT_EQ(numbers.FindNumber(-0.0), 0);
  EXPECT_EQ(numbers.FindText("-0"), 0);
  EXPECT_EQ(numbers.FindNumber(3.5), kUnknownCode);
}

TEST(Vocabulary, RefusesValuesThatRepeatOrDoNotSuitTheirKind) {
  EXPECT_TRUE(FailsWith(VocabularyOf({"a", "a"}), "twice"));
  EXPECT_TRUE(FailsWith(VocabularyOf({"3", "3.0"}, fitted::Categories::NUMBERS), "twice"));
  EXPECT_TRUE(FailsWith(VocabularyOf({"x"}, fitted::Categories::NUMBERS), "not a number"));
  EXPECT_TRUE(FailsWith(VocabularyOf({"yes"}, fitted::Categories::BOOLEANS), "'true'"));
}

TEST(ShortTexts, NeverGivesAWrongCodeWhateverFollowsTheText) {
  Random random(1);
  // Two letters, one of them zero, make near misses common.
  const auto random_text = [&](size_t size) {
    std::string text(size, 'a');
    for (char& letter : text) letter = random.Below(8) == 0 ? '\0' : 'a';
    return text;
  };
  std::map<std::string, Code> codes;
  std::vector<std::string> texts;
  while (texts.size() < 300) {
    const std::string text = random_text(random.Below(40));
    if (codes.emplace(text, texts.size()).second) texts.push_back(text);
  }
  const ShortTexts cache(texts);
  int hits = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const size_t size = random.Below(40);
    const std::string padded = random_text(size + kTextPadding);
    const Code code = cache.view().Find({padded.data(), size});
    if (code == kUnknownCode) continue;
    ++hits;
    ASSERT_EQ(texts[code], padded.substr(0, size));
  }
  EXPECT_GT(hits, 2000);
}

class ToyContract : public ::testing::Test {
 protected:
  enum Column { kAge, kIncome, kCity, kPlan, kMember, kJoined, kNote };

  // Starts rows that are all ordinary.
  void Start(size_t rows) {
    batch_.Reset(contract(), rows);
    for (int column = 0; column <= kNote; ++column) {
      for (size_t row = 0; row < rows; ++row) batch_.SetPlaceholder(column, row);
    }
  }

  std::vector<std::string> Problems() const {
    std::vector<std::string> problems;
    for (const Violation& violation : batch_.findings().violations()) {
      problems.push_back(absl::StrCat(ReasonName(violation.reason), " ", violation.column));
    }
    return problems;
  }

  absl::Status Refusal() const {
    return batch_.findings().Refusal([](size_t row) { return absl::StrCat("row ", row); });
  }

  const Contract& contract() const { return predictor_.contract(); }

  Predictor predictor_ = ValueOrThrow(Predictor::Create(ToyModel().pipeline()));
  Batch batch_;
};

TEST_F(ToyContract, RefusesEachBadCellOnce) {
  Start(2);
  batch_.SetText(kIncome, 0, "141.0");
  batch_.SetNumber(kCity, 0, 3);
  batch_.SetNumber(kPlan, 0, 4);
  batch_.SetNumber(kMember, 0, 1);
  batch_.SetNumber(kJoined, 0, 1.7e9);
  batch_.SetBoolean(kNote, 0, true);
  batch_.SetNumber(kAge, 1, -INFINITY);
  batch_.SetNumber(kIncome, 1, NAN);
  batch_.SetText(kJoined, 1, "soon");
  batch_.Finish();
  EXPECT_THAT(Problems(),
              ElementsAre("wrong_type income", "wrong_type city", "unknown_category plan",
                          "wrong_type member", "wrong_type joined", "wrong_type note",
                          "wrong_type joined", "not_finite age", "null_not_allowed income"));
  EXPECT_TRUE(FailsWith(Refusal(), "9 problems", "row 0, column 'income'", "'141.0'"));
}

TEST_F(ToyContract, CountsWhatItAnswers) {
  Start(4);
  batch_.SetText(kCity, 1, " ? ");
  batch_.SetText(kCity, 2, "Lyon");
  batch_.SetNumber(kCity, 3, NAN);
  batch_.SetNumber(kAge, 3, 91);
  batch_.SetText(kJoined, 0, "1970-01-01T02:00:00+01:00");
  batch_.SetText(kNote, 0, " As It Came ");
  batch_.Finish();
  ASSERT_OK(Refusal());
  const auto oddities = batch_.findings().oddities();
  EXPECT_EQ(oddities[kCity].missing.count, 2);
  EXPECT_EQ(oddities[kCity].unknown.count, 1);
  EXPECT_EQ(oddities[kCity].unknown.first_row, 2);
  EXPECT_EQ(oddities[kAge].out_of_range.count, 1);
  EXPECT_EQ(batch_.cells<double>(kJoined)[0], 3600);
  EXPECT_EQ(batch_.cells<absl::string_view>(kNote)[0], " As It Came ");
}

TEST_F(ToyContract, ReadsCodedCellsAsIfEachWereText) {
  const absl::string_view dictionary[] = {"PARIS", "Lyon", "?", "Zürich", "never used"};
  const Code codes[] = {3, 1, kMissingCode, 0, 2, 1, 3};
  Start(7);
  batch_.SetCoded(kCity, dictionary, codes);
  batch_.Finish();
  const auto cells = batch_.cells<Code>(kCity);
  EXPECT_THAT(std::vector(cells.begin(), cells.end()),
              ElementsAre(1, kUnknownCode, kMissingCode, 0, kMissingCode, kUnknownCode, 1));
}

TEST_F(ToyContract, DescribesTwentyViolationsAndCountsAll) {
  Start(50);
  for (size_t row = 0; row < 50; ++row) batch_.SetText(kAge, row, std::string(1000, 'x'));
  EXPECT_EQ(Problems().size(), 20);
  EXPECT_EQ(batch_.findings().causes()[0].count, 50);
  EXPECT_TRUE(batch_.findings().IsRefused(49));
  EXPECT_TRUE(FailsWith(Refusal(), std::string(64, 'x') + "...", "and 30 more"));
}

TEST_F(ToyContract, MatchesNamesInAnyOrder) {
  Start(0);
  const std::string tolerated[] = {"region"};
  ColumnMatcher matcher;
  matcher.Begin({&contract(), &batch_.findings(), tolerated});
  EXPECT_EQ(matcher.Match("note"), kNote);
  for (const char* name : {"joined", "member", "plan", "city", "age"}) matcher.Match(name);
  for (const char* name : {"id", "region", "age", "incme"}) {
    EXPECT_EQ(matcher.Match(name), ColumnMatcher::kNone);
  }
  EXPECT_FALSE(matcher.End());
  EXPECT_THAT(Problems(),
              ElementsAre("repeated_column age", "unknown_column incme", "missing_column income"));
  EXPECT_TRUE(FailsWith(Refusal(), "Did you mean 'income'?"));
}

TEST(Edges, AgreeWithABinarySearch) {
  std::vector<double> values;
  for (size_t size = 0; size <= Edges::kMost; values.push_back(size++)) {
    const Edges edges = ValueOrThrow(Edges::Create(values));
    for (double number = -1; number < 17; number += 0.5) {
      ASSERT_EQ(edges.BinOf(number), std::ranges::lower_bound(values, number) - values.begin());
    }
  }
  EXPECT_TRUE(FailsWith(Edges::Create(values), "up to 15"));
}

TEST(PopulationStability, IsTheTextbookSum) {
  const uint64_t expected[] = {50, 50, 0};
  const uint64_t found[] = {8, 2, 0};
  EXPECT_NEAR(PopulationStability(expected, found), 0.3 * std::log(1.6) - 0.3 * std::log(0.4),
              1e-15);
}

}  // namespace
}  // namespace tabserve::testing
