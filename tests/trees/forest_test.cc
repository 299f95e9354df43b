#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>

#include "tabserve/base/random.h"
#include "tabserve/train/data/apply.h"
#include "tests/trees/helpers.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

ModelFit FitTree(const std::string& settings, const Problem& problem) {
  return Fit<spec::DecisionTree>(settings, problem);
}

ModelFit FitForest(const std::string& settings, const Problem& problem) {
  return Fit<spec::RandomForest>(settings, problem);
}

Problem Labelled(const std::vector<TestColumn>& columns, std::vector<double> labels) {
  return {MakeDataset(columns, {.target = std::move(labels)}), MakeTask(2)};
}

double SquaredError(const std::vector<double>& predicted, const Problem& problem) {
  double sum = 0;
  for (size_t row = 0; row < predicted.size(); ++row) {
    sum += std::pow(predicted[row] - problem.data.facts->target[row], 2);
  }
  return sum;
}

// When each side predicts its own mean.
double ErrorOfSplit(const Problem& problem, auto goes_left) {
  double sums[2] = {}, counts[2] = {};
  for (size_t row = 0; row < problem.data.rows(); ++row) {
    sums[goes_left(row)] += problem.data.facts->target[row];
    ++counts[goes_left(row)];
  }
  std::vector<double> means;
  for (size_t row = 0; row < problem.data.rows(); ++row) {
    means.push_back(sums[goes_left(row)] / counts[goes_left(row)]);
  }
  return SquaredError(means, problem);
}

TEST(DecisionTree, StoresALeafOfOneClassOnceForThatClass) {
  const Problem problem = RandomProblem({.rows = 2000, .classes = 12});
  const ModelFit fit = FitTree("", problem);
  EXPECT_GT(EnsembleOf(fit).trees(0).features_size(), 200);
  EXPECT_LE(EnsembleOf(fit).trees(0).leaf_values_size(), 12 * 12);
  const Rows shares = Scores(*fit.model, problem.data);
  for (size_t row = 0; row < shares.size(); ++row) {
    ASSERT_EQ(shares[row][problem.data.facts->target[row]], 1) << row;
  }
}

TEST(DecisionTree, FindsTheSplitThatTryingThemAllFinds) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Problem whole = RandomProblem({.rows = 90,
                                         .numbers = 1,
                                         .categories = 1,
                                         .values = 6,
                                         .classes = 0,
                                         .gaps = 0.15,
                                         .seed = seed});
    const auto numbers = whole.data.cells<double>(0);
    const auto codes = whole.data.cells<Code>(1);
    double least[2] = {1e300, 1e300};
    for (const double threshold : numbers) {
      for (const bool gaps_go_left : {false, true}) {
        least[0] =
            std::min(least[0], ErrorOfSplit(whole, [&](size_t row) {
                       return IsMissing(numbers[row]) ? gaps_go_left : numbers[row] <= threshold;
                     }));
      }
    }
    for (unsigned set = 1; set < 1 << 7; ++set) {
      least[1] = std::min(
          least[1], ErrorOfSplit(whole, [&](size_t row) { return set >> (codes[row] + 1) & 1; }));
    }
    for (const int field : {0, 1}) {
      const Problem problem{whole.data.TakeFields({&field, 1})};
      EXPECT_NEAR(
          SquaredError(FirstScores(FitTree("max_depth: 1", problem), problem.data), problem),
          least[field], 1e-9);
    }
  }
}

TEST(DecisionTree, LearnsItsTrainingRowsByHeart) {
  // Enough distinct values for the paths that count few samples in many bins.
  const Problem problem = RandomProblem({.rows = 6000,
                                         .categories = 2,
                                         .indicator_groups = 1,
                                         .values = 90,
                                         .classes = 0,
                                         .gaps = 0.1});
  EXPECT_EQ(FirstScores(FitTree("", problem), problem.data), problem.data.facts->target);
}

TEST(DecisionTree, TellsCloseNumbersApart) {
  for (const auto& [low, high] :
       {std::array{1700000000.0, 1700000030.0}, std::array{1.0, std::nextafter(1.0, 2)},
        std::array{1.6e308, 1.7e308}, std::array{0.0, 5e-324}}) {
    const Problem problem = Labelled({NumberColumn("x", {low, high})}, {0, 1});
    EXPECT_THAT(FirstScores(FitTree("", problem), problem.data), ElementsAre(0, 1)) << high;
  }
}

TEST(DecisionTree, SplitsHalfwayBetweenTheValuesInTheNode) {
  const Problem problem =
      Labelled({NumberColumn("x", {0, 10, 1, 2, 3, 11}), NumberColumn("y", {0, 0, 1, 1, 1, 1})},
               {0, 1, 0, 0, 0, 0});
  const Dataset around = MakeDataset({NumberColumn("x", {6.4, 6.6}), NumberColumn("y", {0, 0})});
  EXPECT_THAT(FirstScores(FitTree("", problem), around), ElementsAre(0, 1));
}

TEST(DecisionTree, TakesASplitThatGainsNothingYet) {
  const Problem problem =
      Labelled({NumberColumn("x", {0, 0, 1, 1}), NumberColumn("y", {0, 1, 0, 1})}, {0, 1, 1, 0});
  EXPECT_THAT(FirstScores(FitTree("", problem), problem.data), ElementsAre(0, 1, 1, 0));
}

TEST(DecisionTree, SendsWhatItHasNotSeenWithMostRows) {
  for (const double first : {0, 1}) {
    const std::vector<double> labels = {first, 1, 1 - first};
    EXPECT_THAT(FirstScores(FitTree("", Labelled({NumberColumn("x", {1, 2, 3})}, labels)),
                            MakeDataset({NumberColumn("x", {kGap})})),
                ElementsAre(1));
    const Problem problem = Labelled({CategoryColumn("c", {"a", "a", "b"}, {"a", "b", "c"})},
                                     {first, first, 1 - first});
    EXPECT_THAT(FirstScores(FitTree("", problem),
                            MakeDataset({CategoryColumn("c", {"", "c", "new"}, {"a", "b", "c"})})),
                ElementsAre(first, first, first));
  }
}

TEST(DecisionTree, PoolsRareValuesOnlyAmongVeryMany) {
  for (const int rare_values : {1000, 1100}) {
    std::vector<std::string> cells(10, "common");
    std::vector<double> labels(10, 1);
    for (int value = 0; value < rare_values; ++value) {
      cells.push_back("rare" + std::to_string(value));
      labels.push_back(value % 2);
    }
    const std::vector<std::string> values(cells.begin() + 9, cells.end());
    const Problem problem = Labelled({CategoryColumn("c", cells, values)}, labels);
    std::vector<double> expected = labels;
    if (rare_values > 1024) std::fill(expected.begin() + 10, expected.end(), 0.5);
    EXPECT_EQ(FirstScores(FitTree("", problem), problem.data), expected);
  }
}

TEST(DecisionTree, RanksPooledValuesLikeAnyOther) {
  for (const double odd : {0, 1}) {
    std::vector<std::string> cells(10, "usual");
    cells.resize(20, "odd");
    std::vector<std::string> values = {"usual", "odd"};
    for (int value = 0; value < 1100; ++value) {
      cells.push_back(values.emplace_back("rare" + std::to_string(value)));
    }
    std::vector<double> labels(cells.size(), 1 - odd);
    std::fill_n(labels.begin() + 9, 11, odd);
    const Problem problem = Labelled({CategoryColumn("c", cells, values)}, labels);
    const std::vector<double> scores = FirstScores(FitTree("max_depth: 1", problem), problem.data);
    EXPECT_EQ(scores[10], odd);
    EXPECT_EQ(scores.front(), scores.back());
  }
}

TEST(DecisionTree, SplitsGapsFromValues) {
  const Problem problem = Labelled({NumberColumn("x", {1, kGap, 3, kGap})}, {0, 1, 0, 1});
  EXPECT_THAT(
      FirstScores(FitTree("max_depth: 1", problem), MakeDataset({NumberColumn("x", {kGap, 99})})),
      ElementsAre(1, 0));
}

TEST(DecisionTree, KeepsLeavesAsLargeAsAsked) {
  const Problem problem =
      RandomProblem({.categories = 1, .indicator_groups = 1, .classes = 0, .gaps = 0.1});
  for (const char* setting : {"min_samples_leaf {count: 7}", "min_samples_leaf {share: 0.031}"}) {
    std::map<double, int> sizes;
    for (const double value : FirstScores(FitTree(setting, problem), problem.data)) ++sizes[value];
    EXPECT_EQ(std::ranges::min(std::views::values(sizes)), 7);
  }
}

TEST(DecisionTree, TreatsIndicatorsAsTheNumbersThatTheyStandFor) {
  const Problem grouped =
      RandomProblem({.rows = 400, .numbers = 1, .indicator_groups = 2, .classes = 0});
  const Problem expanded{ValueOrThrow(ExpandIndicators(grouped.data))};
  const ModelFit on_groups = FitTree("max_depth: 3", grouped);
  const ModelFit on_numbers = FitTree("max_depth: 3", expanded);
  EXPECT_THAT(FirstScores(on_groups, grouped.data),
              Pointwise(DoubleNear(1e-12), FirstScores(on_numbers, expanded.data)));
  EXPECT_THAT(on_groups.importances, Pointwise(DoubleNear(1e-12), on_numbers.importances));
}

TEST(RandomForest, DrawsEachIndicatorAsAFeatureOfItsOwn) {
  const Problem problem = RandomProblem({.numbers = 1, .indicator_groups = 1, .values = 9});
  const ModelFit fit =
      FitForest("n_estimators: 1000 max_depth: 1 max_features {count: 1}", problem);
  EXPECT_THAT(fit.importances, ::testing::Each(DoubleNear(0.1, 0.04)));
}

TEST(RandomForest, DrawsOnUntilAFeatureVaries) {
  std::vector<TestColumn> columns(20, NumberColumn("constant", {1, 1}));
  columns.push_back(IndicatorColumn("g", 30, {kNoIndicator, 17}));
  const Problem problem = Labelled(columns, {0, 1});
  EXPECT_THAT(
      FirstScores(FitForest("bootstrap: false max_features {count: 1}", problem), problem.data),
      ElementsAre(0, 1));
}

TEST(RandomForest, IgnoresRowsThatWeighNothing) {
  const Problem problem = WithFacts(Labelled({NumberColumn("x", {1, 2, 3})}, {0, 0, 0}),
                                    {.target = {0, 1, 0}, .weights = {0, 2, 0}});
  EXPECT_THAT(FirstScores(FitForest("", problem), problem.data), ElementsAre(1, 1, 1));
}

TEST(RandomForest, GivesEachClassAShare) {
  const Problem problem = RandomProblem({.categories = 2, .values = 12, .classes = 5, .gaps = 0.1});
  const ModelFit fit = FitForest("n_estimators: 20 max_samples {share: 0.9}", problem);
  const Rows shares = Scores(*fit.model, problem.data);
  int right = 0;
  for (size_t row = 0; row < shares.size(); ++row) {
    EXPECT_NEAR(std::accumulate(shares[row].begin(), shares[row].end(), 0.0), 1, 1e-12);
    right += std::ranges::max_element(shares[row]) - shares[row].begin() ==
             problem.data.facts->class_of(row);
  }
  EXPECT_GT(right, 190);
}

TEST(RandomForest, BalancesTheRowsThatEachTreeDraws) {
  // With nothing to split on, each tree answers with the classes' shares of its own draw.
  std::vector<double> target(60, 0);
  std::fill_n(target.begin(), 15, 1);
  const Problem problem = {
      MakeDataset({NumberColumn("x", std::vector<double>(60, 1))}, {.target = target}),
      RandomProblem({.classes = 2}).task};
  const auto share = [&](const std::string& rule) {
    const ModelFit fit = FitForest("n_estimators: 3 class_weight {rule: " + rule + "}", problem);
    return FirstScores(fit, problem.data)[0];
  };
  EXPECT_NEAR(share("BALANCED_SUBSAMPLE"), 0.5, 1e-12);
  EXPECT_GT(std::abs(share("BALANCED") - 0.5), 1e-6);
  EXPECT_TRUE(FailsWith(
      FitModelOn(SettingsOf<spec::GradientBoosting>("class_weight {rule: BALANCED_SUBSAMPLE}"),
                 problem),
      "is for random_forest"));
}

TEST(RandomForest, RefusesSettingsThatDoNotSuitTheTask) {
  const auto fit = [](const char* settings, int classes) {
    return FitModelOn(SettingsOf<spec::RandomForest>(settings),
                      RandomProblem({.classes = classes}));
  };
  EXPECT_TRUE(FailsWith(fit("criterion: GINI", 0), "gini is for classes"));
  EXPECT_TRUE(FailsWith(fit("criterion: SQUARED_ERROR", 2), "is for regression"));
  EXPECT_TRUE(FailsWith(fit("criterion: POISSON", 0), "never negative"));
  EXPECT_TRUE(FailsWith(fit("bootstrap: false max_samples {count: 5}", 2), "max_samples"));
}

}  // namespace
}  // namespace tabserve::testing
