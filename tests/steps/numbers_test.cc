#include <cmath>

#include "tests/steps/helpers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsNan;

TEST(StandardScaler, SkipsGapsAndPassesThemOn) {
  EXPECT_THAT(NumbersOf(FitAndApply<spec::StandardScaler>("", {OneNumber({1, kGap, 5})})),
              ElementsAre(-1, IsNan(), 1));
}

TEST(Scalers, TakeRoundingNoiseForAConstant) {
  std::vector<double> neighbours(1000, 1000.1);
  for (size_t row = 0; row < 1000; row += 2) neighbours[row] = std::nextafter(1000.1, 2000);
  for (const auto& cells : {std::vector<double>(1000, 0.1), neighbours}) {
    const Dataset later = OneNumber({cells[0] + 1, cells[1] + 1});
    EXPECT_THAT(NumbersOf(Applied(Fit<spec::StandardScaler>("", {OneNumber(cells)}), later)),
                Each(DoubleNear(1, 1e-9)));
    EXPECT_THAT(NumbersOf(Applied(Fit<spec::MinMaxScaler>("", {OneNumber(cells)}), later)),
                Each(DoubleNear(1, 1e-9)));
  }
}

TEST(Scalers, RefuseValuesThatWouldOverflow) {
  const Problem problem = {OneNumber({-1.5e308, 1.5e308})};
  EXPECT_TRUE(FailsWith(TryFit<spec::StandardScaler>("", problem), "'x'", "too extreme"));
  EXPECT_TRUE(FailsWith(TryFit<spec::MinMaxScaler>("", problem), "'x'", "too extreme"));
}

TEST(Scalers, LearnTheSameBitsOnEveryCpu) {
  const Problem problem = RandomProblem({.rows = 333, .gaps = 0.1});
  const auto learned = [&] {
    return Fit<spec::StandardScaler>("", problem).steps[0]->SerializeAsString() +
           Fit<spec::MinMaxScaler>("", problem).steps[0]->SerializeAsString();
  };
  const std::string expected = learned();
  ForEachVectorTarget([&] { EXPECT_EQ(learned(), expected); });
}

TEST(MinMaxScaler, TellsTinyValuesApart) {
  EXPECT_THAT(NumbersOf(FitAndApply<spec::MinMaxScaler>("", {OneNumber({0, 0x1p-70})})),
              ElementsAre(0, 1));
}

TEST(MinMaxScaler, ClipsButKeepsGaps) {
  const StepFit fit =
      Fit<spec::MinMaxScaler>("feature_range: [-1, 1] clip: true", {OneNumber({0, 4})});
  EXPECT_THAT(NumbersOf(Applied(fit, OneNumber({-9, 1, kGap, 9}))),
              ElementsAre(-1, -0.5, IsNan(), 1));
}

TEST(MinMaxScaler, RefusesADescendingRange) {
  EXPECT_TRUE(FailsWith(TryFit<spec::MinMaxScaler>("feature_range: [1, 0]", {OneNumber({0})}),
                        "feature_range"));
}

TEST(MinMaxScaler, LeavesIndicatorsGrouped) {
  const Dataset data = MakeDataset({IndicatorColumn("g", 3, {0, 1, kNoIndicator})});
  EXPECT_EQ(KernelCount(Fit<spec::MinMaxScaler>("", {data}).steps, data.schema), 0);
}

TEST(KBinsDiscretizer, KeepsDistinctValuesApartWhenQuantilesCollapse) {
  const auto bins = [](const std::vector<double>& cells) {
    return NumbersOf(FitAndApply<spec::KBinsDiscretizer>("encode: ORDINAL", {OneNumber(cells)}));
  };
  EXPECT_THAT(bins({0, 0, 0, 0, 0, 0, 0, 5}), ElementsAre(0, 0, 0, 0, 0, 0, 0, 1));
  EXPECT_THAT(bins({0, 5, 5, 5, 5, 5, 5, 5}), ElementsAre(0, 1, 1, 1, 1, 1, 1, 1));
  EXPECT_THAT(bins({1e-9, 2e-9, 3e-9, 4e-9, 5e-9}), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(bins({7, 7}), ElementsAre(0, 0));
}

TEST(KBinsDiscretizer, ReportsTheRealNumberOfBins) {
  Remarks remarks;
  Fit<spec::KBinsDiscretizer>("", {OneNumber({0, 0, 0, 0, 0, 0, 0, 5})}, &remarks);
  EXPECT_THAT(remarks.notes, ElementsAre(::testing::HasSubstr("2 bins, not 5")));
}

TEST(KBinsDiscretizer, SendsValuesOnAGivenEdgeUpAndOutliersToTheEnds) {
  const Problem ages = {OneNumber({-3, 17.9, 18, 64, 65, 200})};
  EXPECT_THAT(NumbersOf(FitAndApply<spec::KBinsDiscretizer>(
                  "edges: [0, 18, 65, 120] encode: ORDINAL", ages)),
              ElementsAre(0, 0, 1, 1, 2, 2));
  EXPECT_TRUE(FailsWith(TryFit<spec::KBinsDiscretizer>("edges: [0, 9, 9]", ages), "ascending"));
}

TEST(PolynomialFeatures, RefusesProductsThatWouldOverflow) {
  EXPECT_TRUE(
      FailsWith(TryFit<spec::PolynomialFeatures>("", {OneNumber({1e200})}), "'x'", "scaler"));
}

TEST(FunctionTransformer, RefusesTrainingValuesOutsideItsDomain) {
  EXPECT_TRUE(FailsWith(TryFit<spec::FunctionTransformer>("func: LOG", {OneNumber({kGap, 1, 0})}),
                        "'x' holds 0", "log"));
}

TEST(FunctionTransformer, TurnsLaterOnesIntoGaps) {
  const StepFit fit = Fit<spec::FunctionTransformer>("func: LOG", {OneNumber({1})});
  const Dataset later = Applied(fit, OneNumber({0, -1, 1}));
  EXPECT_THAT(NumbersOf(later), ElementsAre(IsNan(), IsNan(), 0));
  EXPECT_TRUE(later.schema[0].has_own_gaps);
}

}  // namespace
}  // namespace tabserve::testing
