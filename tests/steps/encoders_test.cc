#include <algorithm>
#include <cmath>

#include "tabserve/train/steps/categorize.h"
#include "tests/steps/helpers.h"

namespace tabserve::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using OneHot = spec::OneHotEncoder;

const Names kAbc = {"a", "b", "c"};

TEST(OneHotEncoder, GivesUnknownValuesAndUnseenGapsNoIndicator) {
  const StepFit fit = Fit<OneHot>("", {OneCategory(kAbc)});
  EXPECT_EQ(RowsOf(Applied(fit, OneCategory({"c", "z", ""}, kAbc))),
            (Rows{{0, 0, 1}, {0, 0, 0}, {0, 0, 0}}));
}

TEST(OneHotEncoder, RefusesThemOnRequestOrWithDrop) {
  for (const char* settings : {"handle_unknown: ERROR", "drop {rule: FIRST}",
                               "drop {rule: FIRST} handle_unknown: INFREQUENT_IF_EXIST"}) {
    const StepFit fit = Fit<OneHot>(settings, {OneCategory(kAbc)});
    EXPECT_THAT(Applied(fit, OneCategory({"z", "a", ""}, kAbc)).facts->origin, ElementsAre(1));
  }
  EXPECT_TRUE(FailsWith(
      TryFit<OneHot>("drop {rule: FIRST} handle_unknown: IGNORE", {OneCategory(kAbc)}), "drop"));
}

TEST(OneHotEncoder, PutsAGapThatTrainingSawLast) {
  const Dataset encoded = FitAndApply<OneHot>("", {OneCategory({"z", ""})});
  EXPECT_EQ(FeatureNames(encoded.schema), (Names{"c_z", "c_nan"}));
  EXPECT_EQ(RowsOf(encoded), (Rows{{1, 0}, {0, 1}}));
}

TEST(OneHotEncoder, SortsNumbersAsNumbersAndCountsNewOnes) {
  const StepFit fit = Fit<OneHot>("", {OneNumber({10, 2, -0.0, 0, 2.5})});
  const Dataset later = OneNumber({10, 3, kGap});
  EXPECT_EQ(FeatureNames(Applied(fit, later).schema), (Names{"x_0", "x_2", "x_2.5", "x_10"}));
  EXPECT_EQ(CountedUnknown(fit, later), 1);
}

TEST(OneHotEncoder, LearnsOnlyFromItsOwnRows) {
  const StepFit fit = Fit<OneHot>("", {OneCategory({"a", "c"}, kAbc)});
  const Dataset later = OneCategory({"b", "z"}, kAbc);
  EXPECT_EQ(RowsOf(Applied(fit, later)), (Rows{{0, 0}, {0, 0}}));
  EXPECT_EQ(CountedUnknown(fit, later), 1) << "the contract counts z";
}

TEST(OneHotEncoder, FollowsAListInAnySpelling) {
  const Dataset data = OneCategory({"low", "high", "other"});
  const std::string list = "categories {by_position {values: ['LOW', 'mid', 'high']}}";
  const Dataset encoded = FitAndApply<OneHot>(list, {data});
  EXPECT_EQ(FeatureNames(encoded.schema), (Names{"c_low", "c_mid", "c_high"}));
  EXPECT_EQ(RowsOf(encoded), (Rows{{1, 0, 0}, {0, 0, 1}, {0, 0, 0}}));
  EXPECT_TRUE(FailsWith(TryFit<OneHot>(list + " handle_unknown: ERROR", {data}), "'other'", "'c'"));
}

TEST(OneHotEncoder, RefusesListsThatDoNotFit) {
  const auto fit = [](const std::string& settings) {
    return TryFit<OneHot>(settings, {OneNumber({1, 2})});
  };
  EXPECT_TRUE(FailsWith(fit("categories {by_position {values: ['1', '1.0']}}"), "twice"));
  EXPECT_TRUE(FailsWith(fit("categories {by_position {values: 'one'}}"), "'one'", "numbers"));
  EXPECT_TRUE(FailsWith(fit("categories {by_position {} by_position {}}"), "2 lists"));
  EXPECT_TRUE(FailsWith(fit("categories {by_column {key: 'y'}}"), "'y'", "'x'"));
  EXPECT_TRUE(FailsWith(fit("drop {values: '3'}"), "'3'", "'x'"));
}

TEST(OneHotEncoder, KeepsUnseenValuesApartFromRareOnes) {
  const Problem problem = {OneCategory({"a", "a", "b", "c"})};
  const Dataset later = OneCategory({"b", "z"}, kAbc);
  const auto encode = [&](const std::string& policy) {
    const std::string settings = "min_frequency {count: 2} handle_unknown: " + policy;
    return RowsOf(Applied(Fit<OneHot>(settings, problem), later));
  };
  EXPECT_EQ(encode("IGNORE"), (Rows{{0, 1}, {0, 0}}));
  EXPECT_EQ(encode("INFREQUENT_IF_EXIST"), (Rows{{0, 1}, {0, 1}}));
  EXPECT_EQ(encode("ERROR"), (Rows{{0, 1}}));
}

TEST(OrdinalEncoder, FollowsAMapAndKeepsUnknownValuesApart) {
  const StepFit fit = Fit<spec::OrdinalEncoder>(
      "mapping {key: 'c' value: 1} mapping {key: 'a' value: -1}", {OneCategory({"a", "c"})});
  EXPECT_THAT(NumbersOf(Applied(fit, OneCategory({"a", "c", "z", ""}, {"a", "c"}))),
              ElementsAre(-1, 1, -2, ::testing::IsNan()));
}

TEST(OrdinalEncoder, RefusesAnUnknownValueThatIsTaken) {
  EXPECT_TRUE(FailsWith(TryFit<spec::OrdinalEncoder>("unknown_value: 1", {OneCategory(kAbc)}),
                        "unknown_value", "'b'"));
}

TEST(OrdinalEncoder, SpeaksOfTrainingValuesThatAreNotListed) {
  const std::string list = "categories {by_position {values: ['a', 'b']}}";
  Remarks remarks;
  Fit<spec::OrdinalEncoder>(list, {OneCategory(kAbc)}, &remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(::testing::HasSubstr("1 training row")));
  EXPECT_TRUE(
      FailsWith(TryFit<spec::OrdinalEncoder>(list + " handle_unknown: ERROR", {OneCategory(kAbc)}),
                "has 'c'"));
}

// 100 rows whose classes alternate in runs of five. `id_of` gives each row's category.
Problem Labelled(double (*id_of)(int row), RowFacts facts = {}) {
  std::vector<double> ids;
  for (int row = 0; row < 100; ++row) {
    ids.push_back(id_of(row));
    facts.target.push_back(row / 5 % 2);
  }
  return {MakeDataset({NumberColumn("id", ids)}, std::move(facts)), MakeTask(2)};
}

std::vector<double> CrossFitted(const Problem& problem) {
  return NumbersOf(*Fit<spec::TargetEncoder>("", problem).rows);
}

TEST(Encoders, WarnOfNumbersThatRarelyRepeat) {
  const auto warnings = [](const Problem& problem) {
    Remarks remarks;
    Fit<OneHot>("", problem, &remarks);
    Fit<spec::OrdinalEncoder>("", problem, &remarks);
    Fit<spec::TargetEncoder>("", problem, &remarks);
    return remarks.warnings;
  };
  const auto advice = ::testing::ContainsRegex("'id'.*100 of its 100.*column_transformer");
  EXPECT_THAT(warnings(Labelled([](int row) { return row / 7.0; })),
              ElementsAre(advice, advice, advice));
  EXPECT_THAT(warnings(Labelled([](int row) -> double { return row % 24; })), ElementsAre());
}

TEST(TargetEncoder, GivesUniqueIdsThePriorAndNotTheirOwnLabel) {
  EXPECT_THAT(CrossFitted(Labelled([](int row) -> double { return row; })), Each(0.5));
}

TEST(TargetEncoder, LearnsNothingFromARowsOwnGroup) {
  const auto run_of = [](int row) -> double { return std::floor(row / 5.0); };
  RowFacts facts;
  for (int row = 0; row < 100; ++row) facts.groups.push_back(row / 5);
  EXPECT_THAT(CrossFitted(Labelled(run_of, facts)), Each(0.5));
  EXPECT_EQ(CrossFitted(Labelled(run_of))[7], 1) << "without groups, the run gives the label away";
}

TEST(TargetEncoder, LearnsNothingFromLaterRows) {
  RowFacts facts;
  for (int row = 0; row < 100; ++row) facts.order.push_back(row);
  Problem problem = Labelled([](int row) -> double { return row % 3; }, facts);
  const std::vector<double> before = CrossFitted(problem);
  facts = *problem.data.facts;
  std::fill(facts.target.begin() + 60, facts.target.end(), 1);
  problem.data.facts = std::make_shared<RowFacts>(facts);
  const std::vector<double> after = CrossFitted(problem);
  EXPECT_GT(std::ranges::mismatch(before, after).in1 - before.begin(), 60);
  EXPECT_NE(before, after);
}

TEST(TargetEncoder, EncodesARepeatedRowLikeItsOriginal) {
  Problem problem = Labelled([](int row) -> double { return row % 7; });
  std::vector<RowIndex> rows = problem.data.facts->origin;
  rows.push_back(12);
  problem.data = problem.data.TakeRows(rows);
  RowFacts facts = *problem.data.facts;
  facts.is_synthetic.resize(100);
  facts.is_synthetic.push_back(1);
  problem.data.facts = std::make_shared<RowFacts>(facts);
  const std::vector<double> encoded = CrossFitted(problem);
  EXPECT_EQ(encoded[100], encoded[12]);
}

TEST(TargetEncoder, WeighsRowsAndTakesWholeNumbersAsARegressionTarget) {
  const Problem problem = {MakeDataset({CategoryColumn("c", {"a", "a", "b", "b"})},
                                       {.target = {0, 4, 2, 2}, .weights = {3, 1, 1, 1}})};
  EXPECT_THAT(NumbersOf(FitAndApply<spec::TargetEncoder>("smooth {rows: 0}", problem)),
              ::testing::Pointwise(::testing::DoubleEq(), {1, 1, 2, 2}));
}

TEST(LearnCategories, MergesTheSpellingsOfATextIntoTheCommonest) {
  const Dataset data = MakeDataset({TextColumn("t", {"Miss", "MISS ", "Miss", "", "a", "A"})});
  const Dataset coded = Applied({{Share(LearnCategories(data, std::array{0}))}}, data);
  EXPECT_EQ(*coded.schema[0].values, (Names{"A", "Miss", "a"}));
  EXPECT_THAT(coded.cells<Code>(0), ElementsAre(1, 1, 1, kMissingCode, 2, 0));
}

}  // namespace
}  // namespace tabserve::testing
