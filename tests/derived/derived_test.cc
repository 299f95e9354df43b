#include "tabserve/train/derived/derived.h"

#include <cmath>

#include "absl/time/civil_time.h"
#include "re2/re2.h"

#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/v1/fitted/derived.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::NanSensitiveDoubleEq;
using ::testing::Pointwise;

std::vector<double> NumbersOf(const Dataset& data, size_t field) {
  const auto cells = data.cells<double>(field);
  return {cells.begin(), cells.end()};
}

auto Are(const std::vector<double>& expected) {
  return Pointwise(NanSensitiveDoubleEq(), expected);
}

template <typename Settings>
absl::StatusOr<Schema> Preview(absl::StatusOr<Schema> (*preview)(const Settings&, const Schema&,
                                                                 PreviewContext&),
                               const Settings& settings, const Dataset& data) {
  const Task task = MakeTask(0);
  PreviewContext context{task};
  return preview(settings, data.schema, context);
}

Dataset People() {
  TestColumn level = CategoryColumn("level", {"1", "2.5", "", "9"}, {"1", "2.5"});
  level.field.category_kind = CategoryKind::kNumbers;
  return MakeDataset({NumberColumn("x", {6, -7, 0, kGap}), NumberColumn("net `pay`", {2, 2, 0, 1}),
                      NumberColumn("年齢", {1, 2, 3, 4}), level,
                      CategoryColumn("sex", {"female", "male", "", "other"}, {"female", "male"}),
                      TextColumn("name", {"a", "", "c", "d"})});
}

spec::Derive DeriveOf(const std::string& formula, const std::string& name = "out") {
  spec::Derive settings;
  settings.add_formulas()->set_key(name);
  settings.mutable_formulas(0)->set_value(formula);
  return settings;
}

std::vector<double> Computed(const std::string& formula) {
  const Dataset data = People();
  return NumbersOf(Applied(ValueOrThrow(FitStepOn(DeriveOf(formula), {data})), data),
                   data.schema.size());
}

absl::StatusOr<Schema> Checked(const std::string& formula, const std::string& name = "out") {
  return Preview(PreviewDerive, DeriveOf(formula, name), People());
}

TEST(Derive, BindsOperatorsAsPythonDoes) {
  const std::pair<const char*, double> cases[] = {{"1 + 2 * 3", 7},
                                                  {"(1 + 2) * 3", 9},
                                                  {"8 - 3 - 2", 3},
                                                  {"8 / 4 / 2", 1},
                                                  {"-2 ** 2", -4},
                                                  {"2 ** 3 ** 2", 512},
                                                  {"2 ** -1 * 4", 2},
                                                  {"-7 % 3", 2},
                                                  {"7 % -3", -2},
                                                  {"1e-3*1E+3-1", 0},
                                                  {".5 + +1.", 1.5},
                                                  {"1 + 1 == 2", 1},
                                                  {"not 1 > 2", 1},
                                                  {"1 or 1 and 0", 1},
                                                  {"not 0 and 0", 0},
                                                  {"2 <= 2 and 2 >= 3", 0},
                                                  {"1 < 2 and 2 != 3", 1},
                                                  {"min(3, max(1, 2))", 2},
                                                  {"floor(-1.5) * ceil(1.2)", -4},
                                                  {"sqrt(abs(-9))", 3},
                                                  {"exp(1)", M_E},
                                                  {"log(2) + log1p(1)", 2 * M_LN2},
                                                  {"4 ** 1.5", 8}};
  for (const auto& [formula, value] : cases)
    EXPECT_NEAR(Computed(formula)[0], value, 1e-14) << formula;
}

TEST(Derive, ReadsNamesInAnyScriptOrInBackticks) {
  EXPECT_THAT(Computed("年齢+`net ``pay```"), Are({3, 4, 3, 5}));
}

TEST(Derive, GivesAGapWhereThereIsNoFiniteResult) {
  EXPECT_THAT(Computed("x / `net ``pay```"), Are({3, -3.5, kGap, kGap}));
  EXPECT_THAT(Computed("1 / (1 / x)"), Are({6, -7, kGap, kGap}));
  EXPECT_THAT(Computed("log(x)"), Are({std::log(6), kGap, kGap, kGap}));
  EXPECT_THAT(Computed("exp(x * 200)"), Are({kGap, 0, 1, kGap}));
  EXPECT_THAT(Computed("x ** 0"), Are({1, 1, 1, kGap}));
  EXPECT_THAT(Computed("x > 0"), Are({1, 0, 0, kGap}));
  EXPECT_THAT(Computed("min(1, x)"), Are({1, -7, 0, kGap}));
}

TEST(Derive, CanTestForGapsAndFillThem) {
  EXPECT_THAT(Computed("where(is_missing(x), 年齢, x)"), Are({6, -7, 0, 4}));
  EXPECT_THAT(Computed("where(x, 1, 2)"), Are({1, 1, 2, kGap}));
  EXPECT_THAT(Computed("is_missing(sex) + 2 * is_missing(name)"), Are({0, 2, 1, 0}));
  EXPECT_THAT(Computed("is_missing(1 / x)"), Are({0, 0, 1, 1}));
  EXPECT_THAT(ValueOrThrow(Checked("where(is_missing(x), 0, x)")).back().nulls_from, ElementsAre());
  EXPECT_THAT(ValueOrThrow(Checked("年齢 + x")).back().nulls_from, ElementsAre(0, 2));
}

TEST(Derive, ComparesCategoriesAndUsesTheirNumbers) {
  EXPECT_THAT(Computed("sex == 'Female'"), Are({1, 0, kGap, 0}));
  EXPECT_THAT(Computed("sex != \"male\""), Are({1, 0, kGap, 1}));
  EXPECT_THAT(Computed("level * 2"), Are({2, 5, kGap, kGap}));
}

TEST(Derive, WarnsOfAValueThatNoRowHas) {
  Remarks remarks;
  ASSERT_OK(FitStepOn(DeriveOf("sex == 'femal'"), {People()}, &remarks));
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("Did you mean 'female'?")));
  EXPECT_THAT(Computed("sex == 'femal'"), Are({0, 0, kGap, 0}));
}

TEST(Derive, UsesEarlierFormulas) {
  const Dataset data = MakeDataset({NumberColumn("x", {1, 2})});
  const auto settings = SettingsOf<spec::Derive>(
      "formulas {key: 'y' value: 'x + 1'} formulas {key: 'z' value: 'x * y'} "
      "formulas {key: 'copy' value: 'x'}");
  const Dataset result = Applied(ValueOrThrow(FitStepOn(settings, {data})), data);
  EXPECT_THAT(FieldNames(result.schema), ElementsAre("x", "y", "z", "copy"));
  EXPECT_EQ(RowsOf(result), (Rows{{1, 2, 2, 1}, {2, 3, 6, 2}}));
}

TEST(Derive, SaysWhereAFormulaIsWrong) {
  EXPECT_TRUE(FailsWith(Checked("年齢 + levl"), "'out'", "character 6", "Did you mean 'level'?"));
  EXPECT_TRUE(FailsWith(Checked("x +"), "ends where a number or a column"));
  EXPECT_TRUE(FailsWith(Checked(""), "ends where"));
  EXPECT_TRUE(FailsWith(Checked("(x"), "')'"));
  EXPECT_TRUE(FailsWith(Checked("x x"), "an operator"));
  EXPECT_TRUE(FailsWith(Checked("x ^ 2"), "'^' has no meaning"));
  EXPECT_TRUE(FailsWith(Checked("`x"), "not closed"));
  EXPECT_TRUE(FailsWith(Checked("sqr(x)"), "Did you mean 'sqrt'?"));
  EXPECT_TRUE(FailsWith(Checked("log(x, 2)"), "takes 1 argument"));
  EXPECT_TRUE(FailsWith(Checked("1 < x < 3"), "chained"));
  EXPECT_TRUE(FailsWith(Checked("sex + 1"), "'sex' is a category column"));
  EXPECT_TRUE(FailsWith(Checked("name + 1"), "'name' is a text column"));
  EXPECT_TRUE(FailsWith(Checked("x == 'a'"), "may only follow a category"));
  EXPECT_TRUE(FailsWith(Checked("1", "x"), "named 'x' already"));
}

TEST(Derive, RefusesFormulasPastTheLimits) {
  EXPECT_OK(Checked(std::string(32, '(') + "x" + std::string(32, ')')));
  for (const char* opening : {"(", "-", "not ", "abs(", "2 ** "}) {
    std::string formula;
    for (int i = 0; i < 500; ++i) formula += opening;
    EXPECT_TRUE(FailsWith(Checked(formula + "x"), "limit of 32")) << opening;
  }
  std::string sum = "x";
  for (int i = 0; i < 1000; ++i) sum += "+x";
  EXPECT_TRUE(FailsWith(Checked(sum), "limit of 2000"));
}

TEST(Derive, TrustsNothingInTheArtifact) {
  for (const std::string operations :
       {"", "operations {kind: ADD}", "operations {} operations {}", "operations {constant: inf}",
        "operations {kind: FIELD field: 6}", "operations {kind: FIELD field: -1}",
        "operations {kind: FIELD_HAS_CODE field: 0}", "operations {kind: 99}"}) {
    const auto step = SettingsOf<fitted::Derive>("columns {name: 'y' " + operations + "}");
    EXPECT_FALSE(ApplyStep(step, People()).ok()) << operations;
  }
}

spec::RegexExtract RegexOf(const std::string& pattern, const std::string& more = "") {
  auto settings = SettingsOf<spec::RegexExtract>("column: 'name' output: 'part' " + more);
  settings.set_pattern(pattern);
  return settings;
}

TEST(RegexExtract, MakesACategoryOfTheTrainingMatches) {
  const Dataset train =
      MakeDataset({TextColumn("name", {"Ash, Mrs. A", "Bay, Mr. B", "Cole", ""})});
  const StepFit fit = ValueOrThrow(FitStepOn(RegexOf(R"(, ([^.]+)\.)"), {train}));
  EXPECT_THAT(*fit.rows->schema[1].values, ElementsAre("Mr", "Mrs"));

  const Dataset later = MakeDataset({TextColumn("name", {"Day, MRS. D", "Eve, Dr. E", "Fay"})});
  const auto result = Applied(fit, later);
  const auto codes = result.cells<Code>(1);
  EXPECT_THAT(std::vector(codes.begin(), codes.end()), ElementsAre(1, kUnknownCode, kMissingCode));

  Schema fields = later.schema;
  Plan plan(fields);
  for (const FittedMessage& step : fit.steps) fields = ValueOrThrow(PlanStep(*step, fields, plan));
  ASSERT_EQ(plan.checks().size(), 1);
  EXPECT_EQ(plan.checks()[0].kind, Plan::Check::kCountUnknown);
  EXPECT_EQ(plan.checks()[0].field.column, "part");
}

TEST(RegexExtract, MakesNumbersOfWholeMatches) {
  const Dataset data = MakeDataset({TextColumn("name", {"about 2.5 kg", "1.2.3", "none"})});
  const StepFit fit = ValueOrThrow(FitStepOn(RegexOf("[0-9.]+", "type: NUMBER"), {data}));
  EXPECT_THAT(NumbersOf(Applied(fit, data), 1), Are({2.5, kGap, kGap}));
}

TEST(RegexExtract, FindsWhatAPlainSearchFinds) {
  const char* const pieces[] = {"a", "b", "A", "k", "K", "\u212A", "1", ",", ".", "\n", "é", "宁"};
  Random random(1);
  std::vector<std::string> texts(500);
  for (std::string& text : texts) {
    for (uint64_t left = random.Below(8); left > 0; --left)
      text += pieces[random.Below(std::size(pieces))];
  }
  const Dataset data = MakeDataset({TextColumn("name", {texts.begin(), texts.end()})});
  for (const char* pattern : {R"(,([^.]+)\.)", R"((\d+))", "^(a)", "(?m)^(b.)", "(a|宁)$",
                              "(?i)(k.)", "(?i)^k(.)", "^a(b)", "(a*)", R"((\b,|a))", R"((\Bb|1))",
                              "(^b|a.)", "(.)b", "([é宁]+)", "(a+?|ab)1?", "(a$|,)", "([^a])"}) {
    fitted::RegexExtract step;
    step.set_pattern(pattern);
    const Dataset result = ValueOrThrow(ApplyStep(step, data));
    const RE2 regex(pattern);
    for (size_t row = 0; row < texts.size(); ++row) {
      std::string expected;
      RE2::PartialMatch(texts[row], regex, &expected);
      ASSERT_EQ(result.cells<absl::string_view>(1)[row], TrimSpaces(expected))
          << pattern << " in " << texts[row];
    }
  }
}

TEST(RegexExtract, WarnsIfNothingMatches) {
  Remarks remarks;
  ASSERT_OK(FitStepOn(RegexOf("z"), {People()}, &remarks));
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("finds nothing in 'name'")));
}

TEST(RegexExtract, RefusesWhatCannotWork) {
  EXPECT_TRUE(
      FailsWith(Preview(PreviewRegexExtract, RegexOf("(?<=a)b"), People()), "RE2's syntax"));
  const Dataset categories = MakeDataset({CategoryColumn("name", {"a"})});
  EXPECT_TRUE(
      FailsWith(Preview(PreviewRegexExtract, RegexOf("a"), categories), "types: {name: text}"));
  EXPECT_FALSE(ApplyStep(SettingsOf<fitted::RegexExtract>("field: 0"), People()).ok());
  EXPECT_FALSE(ApplyStep(SettingsOf<fitted::RegexExtract>("field: 6"), People()).ok());
}

Dataset Times(const std::vector<double>& seconds) {
  TestColumn column = NumberColumn("at", seconds);
  column.field.kind = FieldKind::kDatetime;
  return MakeDataset({column});
}

TEST(DatetimeParts, AgreesWithAbseilsCalendar) {
  Random random(1);
  std::vector<double> seconds = {-0.5, 0, -86400, 951782400};
  for (int i = 0; i < 2000; ++i) seconds.push_back((random.Uniform() - 0.5) * 4e10);
  const auto settings = SettingsOf<spec::DatetimeParts>(
      "parts: [YEAR, QUARTER, MONTH, DAY, DAY_OF_YEAR, WEEKDAY, WEEKEND, HOUR, MINUTE]");
  const Dataset data = Times(seconds);
  const Dataset result = Applied(ValueOrThrow(FitStepOn(settings, {data})), data);
  for (size_t row = 0; row < seconds.size(); ++row) {
    const auto at = absl::CivilSecond(1970) + static_cast<int64_t>(std::floor(seconds[row]));
    const int weekday = static_cast<int>(absl::GetWeekday(at));
    const int64_t expected[] = {
        at.year(), (at.month() + 2) / 3, at.month(), at.day(),   absl::GetYearDay(at),
        weekday,   weekday >= 5,         at.hour(),  at.minute()};
    for (size_t part = 0; part < std::size(expected); ++part) {
      ASSERT_EQ(result.cells<double>(part + 1)[row], expected[part]) << at << ", part " << part;
    }
  }
}

TEST(DatetimeParts, NamesItsDefaultPartsAndMarksHolidays) {
  const Dataset data =
      Times({*ParseDatetime("2024-12-25T23:59", ""), *ParseDatetime("2024-12-26", ""), kGap});
  const auto settings = SettingsOf<spec::DatetimeParts>("holidays: '2024-12-25'");
  const Dataset result = Applied(ValueOrThrow(FitStepOn(settings, {data})), data);
  EXPECT_THAT(FieldNames(result.schema),
              ElementsAre("at", "at_year", "at_month", "at_day", "at_weekday", "at_hour",
                          "at_weekend", "at_holiday"));
  EXPECT_THAT(NumbersOf(result, 7), Are({1, 0, kGap}));
}

TEST(DatetimeParts, RefusesWhatCannotWork) {
  const auto checked = [](const std::string& settings, const Dataset& data) {
    return Preview(PreviewDatetimeParts, SettingsOf<spec::DatetimeParts>(settings), data);
  };
  EXPECT_TRUE(FailsWith(checked("", People()), "no datetime column"));
  EXPECT_TRUE(FailsWith(checked("column: 'x'", People()), "types: {x: datetime}"));
  EXPECT_TRUE(FailsWith(checked("parts: HOLIDAY", Times({0})), "go together"));
  EXPECT_TRUE(FailsWith(checked("holidays: '25/12'", Times({0})), "'25/12' is not a date"));
  EXPECT_TRUE(FailsWith(checked("parts: [DAY, DAY]", Times({0})), "'at_day' already"));
  for (const char* step : {"fields: 1 parts: DAY", "fields: 0 parts: 77"}) {
    EXPECT_FALSE(ApplyStep(SettingsOf<fitted::DatetimeParts>(step), Times({0})).ok());
  }
}

}  // namespace
}  // namespace tabserve::testing
