// Numbers, dates, categories and gaps, as ReadTable infers them and as ReadBlocks is told them.
#include "tabserve/runtime/contract/datetime.h"
#include "tests/csv/helpers.h"

namespace tabserve::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// More rows than one chunk holds.
constexpr size_t kManyRows = 70'000;

Texts Read(const Texts& cells, const csv::Options& options = {}) {
  return ShownFirstColumn(ColumnOf(cells), options);
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const Texts& cells : std::vector<Texts>{{"1,234,567.5", "−3"},
                                               {"1.234.567,5", "-3"},
                                               {"1 234 567,5", "-3,0"},
                                               {"1\u202F234\u202F567,5", "-3"},
                                               {"1'234'567.5", "-3"},
                                               {"12,34,567.5", "-3"},
                                               {"$1,234,567.50", "-$3"},
                                               {"$ 1234567.5", "($3.00)"},
                                               {"1.234.567,50\u00A0€", "-3 €"},
                                               {"1234567.5%", "-3 %"},
                                               {"1.234.567,50", "3,00-"},
                                               {"+1.2345675E+006", "-300e-2"}}) {
    EXPECT_THAT(Read(cells), ElementsAre("x:number", "1234567.5", "-3")) << cells[0];
  }
}

TEST(Numbers, AnAmbiguousMarkNeedsEvidence) {
  EXPECT_TRUE(
      FailsWith(Load(ColumnOf({"12", "1,234"})), "line 3, column 'x'", "'1,234'", "--decimal"));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"1.234"}, ';')), "'1.234' is ambiguous"));
  EXPECT_EQ(Read({"1.234"})[1], "1.234");
  EXPECT_EQ(Read({"1,234"}, {.decimal = "."})[1], "1234");
  EXPECT_EQ(Read({"1,234"}, {.decimal = ","})[1], "1.234");
  EXPECT_EQ(Read({"1,234", "0,123"})[1], "1.234");
  EXPECT_EQ(ShownFirstColumn("x;y\n1.234;2,5\n")[1], "1234");
  EXPECT_EQ(ShownFirstColumn("x;y\n1,234;2.5\n")[1], "1234");
}

TEST(Numbers, EvidenceMayComeInTheLastRow) {
  const std::string rows = "x\ty\n" + Repeated("1.234\t2\n", kManyRows);
  EXPECT_EQ(ShownFirstColumn(rows)[1], "1.234");
  EXPECT_EQ(ShownFirstColumn(rows + "1\t2,5\n")[1], "1234");
  EXPECT_EQ(ShownFirstColumn(rows + "1,5\t2\n")[1], "1234");
}

TEST(Numbers, MixedMarksAndUnitsAreRefused) {
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"1.5", "2,5"})), "line 3", "'1.5' on line 2"));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"2,5"}), {.decimal = "."}), "has a decimal comma"));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"12%", "0.12"})), "line 3", "same unit"));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"$5", "€5"})), "same unit"));
  EXPECT_THAT(Read({"0", "5%"}), ElementsAre("x:number", "0", "5"));
}

TEST(Numbers, ADashIsZeroOnlyBesideACurrencyAndAMinusOnlyAfterAFraction) {
  EXPECT_THAT(Read({"$ -", "$ 5"}), ElementsAre("x:number", "0", "5"));
  EXPECT_THAT(Read({"- €", "5 €"}), ElementsAre("x:number", "0", "5"));
  EXPECT_THAT(Read({"2-", "1"}), ElementsAre("x:category", "2-", "1"));
}

TEST(Numbers, AWordThatFillsMuchOfAColumnIsNamedWithItsFlag) {
  for (const size_t gaps : {5, 200}) {
    Texts cells(gaps, "-");
    for (int i = 0; i < 30; ++i) cells.push_back(std::to_string(i));
    EXPECT_THAT(ValueOrThrow(Load(ColumnOf(cells))).dialect,
                Contains(HasSubstr("pass --missing '-'")));
    EXPECT_EQ(Read(cells, {.missing = {"-"}})[0], "x:number");
  }
}

TEST(Numbers, CodesStayText) {
  EXPECT_THAT(Read({"123", "007"}), ElementsAre("x:category", "123", "007"));
  EXPECT_THAT(Read({"9007199254740993"}), ElementsAre("x:category", "9007199254740993"));
  EXPECT_THAT(Read({"9007199254740991"}), ElementsAre("x:number", "9007199254740991"));
  const Texts late = ShownFirstColumn("x,y\n" + Repeated("1.50,2\n", kManyRows) + "0012345678,2\n");
  EXPECT_EQ(late[1], "1.50");
  EXPECT_EQ(late.back(), "0012345678");
  EXPECT_EQ(ShownFirstColumn(ColumnOf({"007"}), {}, {{{"x", ColumnType::kNumber}}})[1], "7");
}

TEST(Numbers, AFewWordsAreRefusedAndManyMakeCategories) {
  Texts cells(100, "4");
  std::fill_n(cells.begin() + 50, 5, "unknown");
  EXPECT_TRUE(FailsWith(Load(ColumnOf(cells)), "line 52, column 'x'", "--missing 'unknown'",
                        "types.x=category"));
  EXPECT_EQ(Read(cells, {.missing = {"unknown"}})[51], "");
  EXPECT_OK(Load(ColumnOf(cells), {}, {{{"x", ColumnType::kCategory}}}));
  EXPECT_THAT(ShownFirstColumn(ColumnOf(cells), {}, {.skipped = {"x"}}), ElementsAre("x:text"));
  cells[99] = "many";
  EXPECT_THAT(ValueOrThrow(Load(ColumnOf(cells))).dialect,
              Contains(HasSubstr("'x' read as categories")));
  EXPECT_TRUE(FailsWith(Load(ColumnOf(cells), {}, {{{"x", ColumnType::kNumber}}}), "not a number"));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"1", "-inf"})), "line 3", "not a finite number"));
}

TEST(Gaps, TheUsualMarkersAreMissing) {
  const Texts markers = {"#N/A", "?", "N/A", "NA", "NaN", "null"};
  for (const char* value : {"1.5", "word", "2024-01-31"}) {
    Texts cells = markers;
    cells.insert(cells.end(), {"", " ", value});
    EXPECT_THAT(Read(cells), ElementsAre(::testing::_, "", "", "", "", "", "", "", "", value));
  }
  EXPECT_THAT(Read({"None", "some"}), ElementsAre("x:category", "None", "some"));
  EXPECT_THAT(Read({"", "NA"}), ElementsAre("x:number", "", ""));
  EXPECT_THAT(Read({"-999.0", "NA", "1"}, {.missing = {"-999"}}),
              ElementsAre("x:number", "", "", "1"));
  EXPECT_EQ(ShownFirstColumn(ColumnOf({"null"}), {}, {{{"x", ColumnType::kText}}})[1], "null");
}

TEST(Gaps, AColumnKeepsTheMarkersInEffectAndTheSummaryNamesThoseSeen) {
  using ::testing::IsSupersetOf;
  const auto kept = [](const char* value, const csv::Options& options = {}) {
    return ValueOrThrow(Load(ColumnOf({value}), options)).table.columns[0].missing_markers;
  };
  EXPECT_THAT(kept("word"), IsSupersetOf({"?", "NA", "null"}));
  EXPECT_THAT(kept("word"), ::testing::Not(::testing::Contains("None")));
  EXPECT_THAT(kept("word", {.missing = {"-"}}), IsSupersetOf({"-", "NA"}));
  EXPECT_THAT(kept("word", {.missing = {"-", "?"}}), ElementsAre("-", "?"));
  EXPECT_THAT(kept("2024-01-31", {.missing = {"-"}}), IsSupersetOf({"-", "NA", "NaT"}));
  EXPECT_THAT(kept("1.5", {.missing = {"-999"}}), ElementsAre("-999"));
  EXPECT_THAT(ValueOrThrow(Load(ColumnOf({"word", "?"}))).dialect,
              ::testing::Contains("'?' read as missing"));
}

TEST(Gaps, AMarkerOfTheUsersAddsToTheUsualOnes) {
  EXPECT_THAT(Read({"male", "NA", "-999"}, {.missing = {"-999"}}),
              ElementsAre("x:category", "male", "", ""));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"DE", "NA"}), {.missing = {"-999"}}), "Namibia"));

  // The contract has settled what NA is, and one more marker does not change that.
  const csv::WantedColumn country = {"x", ColumnType::kCategory, {""}};
  EXPECT_THAT(ValueOrThrow(ShownBlocks(ColumnOf({"NA", "-"}), {country}, {.missing = {"-"}}))[0],
              ElementsAre("x:category", "NA", ""));
}

TEST(Gaps, NaAmongCodesMayBeNamibia) {
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"DE", "NA", "ZA"})), "line 3, column 'x'", "--missing"));
  EXPECT_EQ(Read({"DE", "NA"}, {.missing = {""}})[2], "NA");
  EXPECT_EQ(Read({"DE", "NA"}, {.missing = {"NA"}})[2], "");
  EXPECT_EQ(Read({"M", "NA", "F"})[2], "");
  EXPECT_EQ(Read({"YES", "NA", "NO"})[2], "");
}

TEST(Dates, FormsWithOneMeaningAlwaysParse) {
  for (const char* text :
       {"2024-03-05", "2024/3/5", "2024.03.05", "20240305", "5 Mar 2024", "05-MAR-24",
        "March 5th, 2024", "Tue, 5 Mar 2024", "2024年3月5日", " 2024-03-05T00:00Z "}) {
    EXPECT_EQ(ParseDatetime(text, ""), 1709596800) << text;
  }
  for (const char* time :
       {"T13:30", " 1:30:00 PM", "T15:30:00+02:00", "T1230-0100", " 13:30:00.000 UTC"}) {
    EXPECT_EQ(ParseDatetime(std::string("2024-03-05") + time, ""), 1709645400) << time;
  }
  EXPECT_EQ(ParseDatetime("1/2/1970 12:00:01.5 AM", kMonthFirst), 86401.5);
  EXPECT_EQ(FormatDatetime(-0.25), "1969-12-31T23:59:59.75");
  EXPECT_EQ(FormatDatetime(1709645400.001), "2024-03-05T13:30:00.001");
  EXPECT_EQ(ParseDatetime(FormatDatetime(1709645400.1234565), ""), 1709645400.1234565);
  for (const char* text :
       {"", "2023-02-29", "2024-13-01", "2024-03-05x", "2024-03-05T25:00", "2024",
        "2024-03-05 13:00 PM", "2024-03-05T10:00+1:5", "01/02/2024", "May", "12:30"}) {
    EXPECT_EQ(ParseDatetime(text, ""), std::nullopt) << text;
  }
}

TEST(Dates, TheOrderNeedsEvidence) {
  const std::string rows = "x,y\n" + Repeated("01/02/2024,1\n", kManyRows);
  EXPECT_TRUE(FailsWith(Load(rows), "line 2, column 'x'", "'01/02/2024'", "--date-order"));
  EXPECT_EQ(Read({"01/02/2024"}, {.day_first = false})[1], "2024-01-02");
  const Table table = ValueOrThrow(Load(rows + "13/02/2024,1\n")).table;
  EXPECT_EQ(FormatDatetime(table.columns[0].numbers[0]), "2024-02-01");
  EXPECT_EQ(table.columns[0].datetime_format, kDayFirst);
  EXPECT_EQ(ShownFirstColumn("x,y\n1.2.2024,1/13/24\n")[1], "2024-01-02");
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"13/01/2024", "01/13/2024"})), "line 3", "on line 2"));
  EXPECT_TRUE(FailsWith(Load(ColumnOf({"13/01/2024"}), {.day_first = false}), "has the day first"));
}

TEST(Dates, AStrayCellIsRefused) {
  Texts cells(40, "2024-01-31");
  cells[30] = "2024-02-31";
  EXPECT_TRUE(FailsWith(Load(ColumnOf(cells)), "line 32", "'2024-02-31' is not a date"));
}

TEST(Blocks, MatchNamesInAnotherCaseOrForm) {
  EXPECT_THAT(ValueOrThrow(ShownBlocks("n,CAFE\u0301\n007,a\n",
                                       {{"café"}, {"N", ColumnType::kNumber}, {"N"}})),
              ElementsAre(Texts{"café:text", "a"}, Texts{"N:number", "7"}, Texts{"N:text", "007"}));
  EXPECT_TRUE(
      FailsWith(ShownBlocks("tenur,b\n1,2\n", {{"tenure"}}), "'tenure' is missing", "'tenur'"));
  EXPECT_TRUE(FailsWith(ShownBlocks("AGE,age\n1,2\n", {{"Age"}}), "could be 'AGE' or 'age'"));
  EXPECT_TRUE(FailsWith(ShownBlocks("a,b\n1,2\n", {{"a"}, {"A"}}), "'A' is missing"));
  EXPECT_THAT(ValueOrThrow(ShownBlocks("a,b\n", {{"a"}})), ElementsAre(Texts()));
}

TEST(Blocks, OneRowReadsAsTheTrainingFileDid) {
  const csv::WantedColumn date = {"x", ColumnType::kDatetime, {"never"}, kDayFirst};
  EXPECT_THAT(ValueOrThrow(ShownBlocks(ColumnOf({"01/02/2024", "never", "2024-03-04"}), {date}))[0],
              ElementsAre("x:datetime", "2024-02-01", "", "2024-03-04"));
  EXPECT_TRUE(FailsWith(ShownBlocks(ColumnOf({"01/13/2024"}), {date}), "line 2", "--date-order"));
  EXPECT_EQ(ValueOrThrow(ShownBlocks(ColumnOf({"01/02/2024"}), {date}, {.day_first = false}))[0][1],
            "2024-01-02");

  csv::WantedColumn country = {"x", ColumnType::kCategory};
  country.categories = std::make_shared<const Texts>(Texts{"DE", "NA"});
  EXPECT_THAT(ValueOrThrow(ShownBlocks(ColumnOf({"NA", "?"}), {country}))[0],
              ElementsAre("x:category", "NA", ""));
  country.missing_markers = {"-"};
  EXPECT_THAT(ValueOrThrow(ShownBlocks(ColumnOf({"-", "?"}), {country}))[0],
              ElementsAre("x:category", "-", "?"));
}

TEST(Blocks, KeepToWhatEarlierOnesProved) {
  const std::vector<csv::WantedColumn> wanted = {{"x", ColumnType::kNumber}};
  const std::string rows = "x\ty\n1,5\ta\n" + Repeated("2\tabcdefghijklmnopq\n", kManyRows);
  EXPECT_EQ(ValueOrThrow(ShownBlocks(rows + "1.234\ta\n", wanted))[0].back(), "1234");
  EXPECT_TRUE(FailsWith(ShownBlocks(rows + "1.5\ta\n", wanted), "line 70003", "decimal point"));
  EXPECT_TRUE(FailsWith(ShownBlocks(rows + "two\ta\n", wanted), "line 70003, column 'x'", "'two'"));
  EXPECT_TRUE(FailsWith(ShownBlocks(ColumnOf({"1,234"}), wanted), "--decimal"));
}

}  // namespace
}  // namespace tabserve::testing
