#include "tabserve/train/steps/categorize.h"
#include "tests/steps/helpers.h"

namespace tabserve::testing {
namespace {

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

TEST(LearnCategories, MergesTheSpellingsOfATextIntoTheCommonest) {
  const Dataset data = MakeDataset({TextColumn("t", {"Miss", "MISS ", "Miss", "", "a", "A"})});
  const Dataset coded = Applied({{Share(LearnCategories(data, std::array{0}))}}, data);
  EXPECT_EQ(*coded.schema[0].values, (Names{"A", "Miss", "a"}));
  EXPECT_THAT(coded.cells<Code>(0), ElementsAre(1, 1, 1, kMissingCode, 2, 0));
}

}  // namespace
}  // namespace tabserve::testing
