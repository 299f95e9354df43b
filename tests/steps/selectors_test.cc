#include <cmath>

#include "tabserve/v1/spec.pb.h"
#include "tests/steps/helpers.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsNan;

const fitted::FeatureSelection& SelectionOf(const StepFit& fit) {
  return dynamic_cast<const fitted::FeatureSelection&>(*fit.steps.at(0));
}

Problem TwoClasses(const std::vector<TestColumn>& columns) {
  return {MakeDataset(columns, {.target = {0, 0, 1, 1}}), MakeTask(2)};
}

TEST(SelectKBest, RanksAPerfectFeatureFirstAndAConstantLast) {
  const Problem problem =
      TwoClasses({NumberColumn("perfect", {0.1, 0.1, 0.7, 0.7}), NumberColumn("fair", {1, 3, 5, 7}),
                  NumberColumn("constant", {0.1, 0.1, 0.1, 0.1})});
  const StepFit fit = Fit<spec::SelectKBest>("k {count: 2}", problem);
  EXPECT_THAT(SelectionOf(fit).kept(), ElementsAre(true, true, false));
  EXPECT_THAT(SelectionOf(fit).scores(), ElementsAre(INFINITY, 8, IsNan()));
  // With 1 and 2 degrees of freedom, p = 1 - sqrt(F / (F + 2)).
  EXPECT_THAT(SelectionOf(fit).p_values(),
              ElementsAre(0, DoubleNear(1 - std::sqrt(0.8), 1e-15), IsNan()));
}

TEST(SelectKBest, GivesAConstantNoScoreInRegression) {
  const Problem problem = {MakeDataset(
      {NumberColumn("constant", {0.1, 0.1, 0.1, 0.1}), NumberColumn("same", {1, 3, 5, 7})},
      {.target = {1, 3, 5, 7}})};
  const StepFit fit = Fit<spec::SelectKBest>("", problem);
  EXPECT_THAT(SelectionOf(fit).scores(), ElementsAre(0, std::numeric_limits<double>::max()));
  EXPECT_THAT(SelectionOf(fit).p_values(), ElementsAre(1, 0));
  EXPECT_TRUE(
      FailsWith(TryFit<spec::SelectKBest>("score_func: F_CLASSIF", problem), "f_regression"));
}

TEST(Selectors, BreakTiesAsScikitLearnDoes) {
  const Problem twins =
      TwoClasses({NumberColumn("a", {1, 3, 5, 7}), NumberColumn("b", {1, 3, 5, 7})});
  EXPECT_EQ(FeatureNames(FitAndApply<spec::SelectKBest>("k {count: 1}", twins).schema), Names{"b"});
  EXPECT_EQ(FeatureNames(FitAndApply<spec::SelectPercentile>("percentile: 50", twins).schema),
            Names{"a"});
}

TEST(Selectors, KeepPartOfAGroupAsAGroup) {
  const Dataset kept = FitAndApply<spec::SelectKBest>(
      "k {count: 1}", TwoClasses({IndicatorColumn("g", 3, {0, 2, 1, 1})}));
  EXPECT_EQ(kept.schema.at(0).kind, FieldKind::kIndicators);
  EXPECT_EQ(FeatureNames(kept.schema), Names{"g_1"});
  EXPECT_EQ(RowsOf(kept), (Rows{{0}, {0}, {1}, {1}}));
}

TEST(Selectors, LeaveNoWorkForDroppedFeatures) {
  Problem problem = RandomProblem({.numbers = 10});
  const Schema input = problem.data.schema;
  std::vector<FittedMessage> steps;
  const auto append = [&](const StepFit& fit) {
    steps.push_back(fit.steps.at(0));
    problem.data = Applied(fit, problem.data);
  };
  append(Fit<spec::SimpleImputer>("", problem));
  append(Fit<spec::PolynomialFeatures>("include_bias: false", problem));
  append(Fit<spec::StandardScaler>("", problem));
  EXPECT_EQ(KernelCount(steps, input), 10 + 55 + 65);
  append(Fit<spec::SelectKBest>("k {count: 1}", problem));
  ASSERT_EQ(FeatureNames(problem.data.schema), Names{"x0"});
  EXPECT_EQ(KernelCount(steps, input), 2) << "one to impute x0 and one to scale it";
}

TEST(SelectFromModel, RefusesToKeepNothing) {
  EXPECT_TRUE(FailsWith(TryFit<spec::SelectFromModel>(
                            "estimator {ridge {}} threshold {importance: 1e9}", RandomProblem({})),
                        "none of the 4 features"));
}

TEST(SelectFromModel, RefusesAThresholdThatIsNoMultiple) {
  EXPECT_TRUE(
      FailsWith(TryFit<spec::SelectFromModel>("estimator {ridge {}} threshold {multiple: '2*mode'}",
                                              RandomProblem({})),
                "1.25*mean", "'2*mode'"));
}

TEST(Rfe, RanksFeaturesByTheRoundThatRemovedThem) {
  const Problem problem = {
      MakeDataset({NumberColumn("a", {1, 0, 0, 0, 0}), NumberColumn("b", {0, 1, 0, 0, 0}),
                   NumberColumn("c", {0, 0, 1, 0, 0})},
                  {.target = {5, 1, -9, 0, 0}})};
  const StepFit fit = Fit<spec::Rfe>("estimator {linear_regression {}}", problem);
  EXPECT_THAT(SelectionOf(fit).ranks(), ElementsAre(2, 3, 1));
}

}  // namespace
}  // namespace tabserve::testing
