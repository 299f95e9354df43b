#include "tests/steps/helpers.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

double FillOf(const std::string& settings, std::vector<double> cells) {
  cells.push_back(kGap);
  return NumbersOf(FitAndApply<spec::SimpleImputer>(settings, {OneNumber(cells)})).back();
}

TEST(SimpleImputer, FillsNumbersByEachStrategy) {
  EXPECT_EQ(FillOf("", {9, 1, 2, 4}), 4);
  EXPECT_EQ(FillOf("strategy: MEDIAN", {9, 1, 2, 4}), 3);
  EXPECT_EQ(FillOf("strategy: MOST_FREQUENT", {7, 7, 3, 3, 1}), 3);
  EXPECT_EQ(FillOf("strategy: CONSTANT", {5}), 0);
  EXPECT_EQ(FillOf("strategy: CONSTANT fill_value: '-2.5'", {5}), -2.5);
}

TEST(SimpleImputer, FillsGapsButNotUnknownCategories) {
  const StepFit fit = Fit<spec::SimpleImputer>("", {OneCategory({"b", "a", "b", "a", ""})});
  const Dataset filled = Applied(fit, OneCategory({"", "z", "b"}, {"a", "b"}));
  EXPECT_THAT(filled.cells<Code>(0), ElementsAre(0, kUnknownCode, 1));
}

TEST(SimpleImputer, AppendsANewCategory) {
  const Dataset filled =
      FitAndApply<spec::SimpleImputer>("strategy: CONSTANT", {OneCategory({"z", ""})});
  EXPECT_EQ(*filled.schema[0].values, (Names{"z", "missing_value"}));
  EXPECT_EQ(FeatureNames(FitAndApply<spec::OneHotEncoder>("", {filled}).schema),
            (Names{"c_missing_value", "c_z"}));
}

TEST(SimpleImputer, KeepsAnEmptyColumnInItsPlaceAndNamesIt) {
  const auto table = [](double b) {
    return MakeDataset({NumberColumn("a", {1}), NumberColumn("b", {b}), NumberColumn("c", {3})});
  };
  Remarks remarks;
  const StepFit fit = Fit<spec::SimpleImputer>("strategy: MEDIAN", {table(kGap)}, &remarks);
  EXPECT_EQ(RowsOf(Applied(fit, table(7))), (Rows{{1, 7, 3}}));
  EXPECT_THAT(remarks.notes, ElementsAre(AllOf(HasSubstr("'b'"), HasSubstr("unused"))));
}

TEST(SimpleImputer, IndicatesOnlyColumnsWithGapsInTraining) {
  const Dataset data = MakeDataset({NumberColumn("a", {1, 2}), NumberColumn("b", {0, 4})});
  const Dataset filled =
      FitAndApply<spec::SimpleImputer>("add_indicator: true missing_values: 0", {data});
  EXPECT_EQ(FeatureNames(filled.schema), (Names{"a", "b", "missingindicator_b"}));
  EXPECT_EQ(RowsOf(filled), (Rows{{1, 4, 1}, {2, 4, 0}}));
}

TEST(SimpleImputer, RefusesSettingsThatDoNotSuitAColumn) {
  EXPECT_TRUE(FailsWith(TryFit<spec::SimpleImputer>("strategy: MEDIAN", {OneCategory({"a"})}),
                        "'c'", "most_frequent"));
  EXPECT_TRUE(FailsWith(
      TryFit<spec::SimpleImputer>("strategy: CONSTANT fill_value: 'none'", {OneNumber({1})}),
      "'none'", "'x'"));
}

TEST(IterativeImputer, RecoversALinearRelationAtAnyScale) {
  std::vector<double> seconds, small, sum;
  Random random(1);
  for (int row = 0; row < 200; ++row) {
    seconds.push_back(1.7e9 + 1e7 * random.Normal());
    small.push_back(random.Normal());
    sum.push_back((seconds.back() - 1.7e9) / 1e7 + small.back());
  }
  const double truth = std::exchange(sum[0], kGap);
  const Dataset data = MakeDataset({NumberColumn("sum", sum), NumberColumn("seconds", seconds),
                                    NumberColumn("small", small), NumberColumn("twin", small)});
  EXPECT_NEAR(NumbersOf(FitAndApply<spec::IterativeImputer>("", {data}))[0], truth, 1e-4);
}

TEST(IterativeImputer, KeepsEmptyColumnsAndGroupsInTheirPlaces) {
  const Dataset data = MakeDataset({NumberColumn("empty", {kGap, kGap, kGap, kGap, kGap}),
                                    IndicatorColumn("g", 2, {0, 0, 1, 1, 1}),
                                    NumberColumn("x", {2, 2, 8, 8, kGap})});
  const Dataset filled = FitAndApply<spec::IterativeImputer>("", {data});
  EXPECT_EQ(filled.schema[1].kind, FieldKind::kIndicators);
  EXPECT_THAT(RowsOf(filled).back(), ElementsAre(0, 0, 1, ::testing::DoubleNear(8, 1e-4)));
}

TEST(IterativeImputer, WarnsWhenItStopsAtTheLimit) {
  Remarks remarks;
  Fit<spec::IterativeImputer>("max_iter: 1 tol: 0", RandomProblem({.gaps = 0.2}), &remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("max_iter")));
}

TEST(DropMissingRows, SaysHowManyItDrops) {
  const Dataset data =
      MakeDataset({NumberColumn("x", {1, kGap, 3}), CategoryColumn("c", {"a", "a", ""})});
  Remarks remarks;
  EXPECT_THAT(Fit<spec::DropMissingRows>("", {data}, &remarks).rows->facts->origin, ElementsAre(0));
  EXPECT_THAT(remarks.notes, ElementsAre(HasSubstr("2 of 3")));
  EXPECT_THAT(FitAndApply<spec::DropMissingRows>("columns: 'c'", {data}).facts->origin,
              ElementsAre(0, 1));
  EXPECT_TRUE(FailsWith(TryFit<spec::DropMissingRows>("", {OneNumber({kGap})}), "every row"));
}

}  // namespace
}  // namespace tabserve::testing
