#include <algorithm>
#include <cmath>
#include <map>

#include "tabserve/base/random.h"
#include "tabserve/train/data/apply.h"
#include "tests/trees/helpers.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

ModelFit Boost(const std::string& settings, const Problem& problem, Remarks* remarks = nullptr) {
  return Fit<spec::GradientBoosting>(settings, problem, remarks);
}

// One full step that may split anywhere.
ModelFit OneStep(const std::string& settings, const Problem& problem) {
  return Boost(
      "n_estimators: 1 learning_rate: 1 early_stopping_rounds: 0 min_child_samples: 1 " + settings,
      problem);
}

Problem TwoSides(std::vector<double> target, int classes = 0) {
  return {MakeDataset({NumberColumn("x", {0, 0, 0, 1, 1, 1})}, {.target = std::move(target)}),
          MakeTask(classes)};
}

// The first score at x = 0 and at x = 1.
void ExpectSides(const ModelFit& fit, double left, double right) {
  EXPECT_THAT(FirstScores(fit, MakeDataset({NumberColumn("x", {0, 1})})),
              ElementsAre(DoubleNear(left, 1e-6), DoubleNear(right, 1e-6)));
}

double LogLoss(const ModelFit& fit, const Problem& problem) {
  const std::vector<double> scores = FirstScores(fit, problem.data);
  double sum = 0;
  for (size_t row = 0; row < scores.size(); ++row) {
    sum += std::log1p(std::exp(scores[row])) - problem.data.facts->target[row] * scores[row];
  }
  return sum / static_cast<double>(scores.size());
}

TEST(Boosting, TakesTheStepThatEachLossCallsFor) {
  const Problem numbers = TwoSides({1, 2, 6, 10, 11, 18});
  ExpectSides(OneStep("", numbers), 3, 13);
  ExpectSides(OneStep("reg_lambda: 2", numbers), 8 - 15.0 / 5, 8 + 15.0 / 5);
  ExpectSides(OneStep("reg_alpha: 3", numbers), 8 - 12.0 / 3, 8 + 12.0 / 3);
  ExpectSides(OneStep("min_split_gain: 149", numbers), 3, 13);
  ExpectSides(OneStep("min_split_gain: 151", numbers), 8, 8);
  ExpectSides(OneStep("objective: ABSOLUTE_ERROR", numbers), 2, 11);
  const double step = 5 / (8 * std::exp(0.7));
  ExpectSides(OneStep("objective: POISSON", numbers), std::log(8) - step, std::log(8) + step);
  ExpectSides(OneStep("", TwoSides({0, 0, 1, 0, 1, 1}, 2)), -0.5 / 0.75, 0.5 / 0.75);
  ExpectSides(OneStep("", TwoSides({0, 0, 1, 1, 2, 2}, 3)), 1 - std::log(3), -1 - std::log(3));
}

TEST(Boosting, LimitsALeafByDefaultOnlyForClasses) {
  const Problem numbers = TwoSides({0, 0, 0, 100, 100, 100});
  ExpectSides(OneStep("", numbers), 0, 100);
  ExpectSides(OneStep("max_delta_step: 2", numbers), 48, 52);

  // Newton's step for the one positive row in a hundred is 1 / 0.01.
  std::vector<double> cells(100);
  cells[0] = 1;
  const Problem rare{MakeDataset({NumberColumn("x", cells)}, {.target = cells}), MakeTask(2)};
  const double base = -std::log(99);
  ExpectSides(OneStep("", rare), base - 1 / 0.99, base + 5);
  ExpectSides(OneStep("max_delta_step: 0.5", rare), base - 0.5, base + 0.5);
  EXPECT_THAT(FirstScores(OneStep("max_delta_step: 0", rare), rare.data)[0],
              DoubleNear(base + 100, 1e-3));
}

TEST(Boosting, IsIndifferentToTheScaleOfTheTarget) {
  for (const double scale : {1e-60, 1e60}) {
    const Problem problem = TwoSides({scale, scale, scale, 3 * scale, 3 * scale, 3 * scale});
    EXPECT_NEAR(FirstScores(OneStep("", problem), problem.data).back() / scale, 3, 1e-6);
  }
}

TEST(Boosting, ScalesThePositiveClassWhereverItIs) {
  Problem problem = RandomProblem({});
  problem.task.positive_class = 0;
  EXPECT_EQ(
      FirstScores(OneStep("scale_pos_weight: 3", problem), problem.data),
      FirstScores(OneStep("class_weight {by_class {key: '0' value: 3}}", problem), problem.data));
}

TEST(Boosting, GrowsTheTreeThatADecisionTreeWould) {
  // Enough rows for bundles and shards, and more indicators than one column holds.
  const Problem problem = RandomProblem(
      {.rows = 9000, .numbers = 0, .indicator_groups = 40, .values = 3, .classes = 0});
  const Problem wide = RandomProblem(
      {.rows = 3000, .numbers = 0, .indicator_groups = 1, .values = 600, .classes = 0});
  const Problem gappy = RandomProblem({.rows = 200, .classes = 0, .gaps = 0.2});
  for (const Problem& each : {problem, wide, gappy}) {
    EXPECT_THAT(FirstScores(OneStep("max_depth: 4", each), each.data),
                Pointwise(DoubleNear(1e-4),
                          FirstScores(Fit<spec::DecisionTree>("max_depth: 4", each), each.data)));
  }
}

TEST(Boosting, KeepsToItsLimitsOnLeaves) {
  const Problem problem = RandomProblem({.rows = 500, .categories = 1, .classes = 0, .gaps = 0.1});
  const auto leaf_sizes = [&](const std::string& settings) {
    std::map<double, int> sizes;
    const ModelFit fit = Boost("n_estimators: 1 early_stopping_rounds: 0 " + settings, problem);
    for (const double value : FirstScores(fit, problem.data)) ++sizes[value];
    return sizes;
  };
  EXPECT_EQ(leaf_sizes("num_leaves: 7").size(), 7);
  EXPECT_EQ(leaf_sizes("max_depth: 2").size(), 4);
  for (const auto& [value, size] : leaf_sizes("min_child_samples: 45")) EXPECT_GE(size, 45);
}

TEST(Boosting, SplitsASetOfCategoriesAtOnce) {
  std::vector<std::string> cells;
  std::vector<double> target;
  for (int row = 0; row < 1200; ++row) {
    cells.push_back(row % 12 == 0 ? "" : std::to_string(row % 12));
    target.push_back(row % 3 == 0);
  }
  const Problem problem{MakeDataset({CategoryColumn("c", cells)}, {.target = target})};
  EXPECT_THAT(FirstScores(OneStep("num_leaves: 2 cat_l2: 0", problem), problem.data),
              Pointwise(DoubleNear(1e-5), target));
}

TEST(Boosting, ReportsTheLossOfTheModelThatItReturns) {
  const Problem problem = RandomProblem(
      {.rows = 1500, .categories = 2, .indicator_groups = 1, .values = 9, .gaps = 0.1});
  const ModelFit fit = Boost(
      "n_estimators: 30 early_stopping_rounds: 0 subsample: 0.3 "
      "colsample_bytree: 0.6 min_child_samples: 3 min_data_per_group: 5",
      problem);
  ASSERT_EQ(fit.training_loss.size(), 30);
  EXPECT_TRUE(fit.validation_loss.empty());
  EXPECT_NEAR(fit.training_loss.back(), LogLoss(fit, problem), 1e-9);
  EXPECT_EQ(std::ranges::max_element(fit.importances), fit.importances.begin());
}

TEST(Boosting, StopsEarlyAndKeepsTheBestRound) {
  const Problem problem = RandomProblem({.rows = 600});
  for (const int folds : {1, 3}) {
    Remarks remarks;
    const ModelFit fit = Boost(
        absl::StrCat("early_stopping_rounds: 10 early_stopping_folds: ", folds), problem, &remarks);
    const int kept = EnsembleOf(fit).trees_size() / folds;
    EXPECT_EQ(fit.validation_loss.size(), kept + 10);
    EXPECT_EQ(std::ranges::min_element(fit.validation_loss) - fit.validation_loss.begin(),
              kept - 1);
    EXPECT_LT(LogLoss(fit, problem), fit.validation_loss[kept - 1]);
    EXPECT_THAT(remarks.notes, ElementsAre(HasSubstr(absl::StrCat("kept ", kept))));
  }
}

TEST(Boosting, StopsWhenGainsFallBelowTheTolerance) {
  const Problem problem = RandomProblem({.rows = 2000});
  const ModelFit fit = Boost("early_stopping_rounds: 3 early_stopping_tolerance: 0.9", problem);
  EXPECT_EQ(fit.validation_loss.size(), 4);
  EXPECT_EQ(EnsembleOf(fit).trees_size(), 4);
}

TEST(Boosting, RefitsOnAllRowsForTheRoundsThatItKept) {
  const Problem problem = RandomProblem({.rows = 600});
  const int kept = EnsembleOf(Boost("", problem)).trees_size();
  EXPECT_EQ(
      FirstScores(Boost("refit: true", problem), problem.data),
      FirstScores(Boost(absl::StrCat("early_stopping_rounds: 0 n_estimators: ", kept), problem),
                  problem.data));
}

TEST(Boosting, WarnsWhenItCannotLearn) {
  Remarks remarks;
  Boost("", TwoSides({1, 2, 3, 4, 5, 6}), &remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("min_child_samples")));
}

// The rows take the values in turn. If `is_telling`, the value decides the label.
Problem ManyValues(int rows, int values, bool is_telling) {
  Random random(1);
  std::vector<std::string> cells;
  std::vector<double> labels;
  for (int row = 0; row < rows; ++row) {
    cells.push_back(std::to_string(row % values));
    labels.push_back(
        static_cast<double>((is_telling ? DeriveSeed(7, row % values) : random.Next()) % 2));
  }
  return {MakeDataset({CategoryColumn("c", cells)}, {.target = labels}), MakeTask(2)};
}

TEST(TargetStatistics, LearnFromAColumnOfManyValues) {
  const Problem problem = ManyValues(4000, 400, true);
  const ModelFit fit = Boost("early_stopping_folds: 2", Slice(problem, 0, 3600));
  EXPECT_EQ(EnsembleOf(fit).encodings_size(), 4);
  EXPECT_LT(LogLoss(fit, Slice(problem, 3600, 4000)), 0.05);
  EXPECT_THAT(fit.importances, ElementsAre(1));
}

TEST(TargetStatistics, DoNotShowARowItsOwnLabel) {
  for (const int values : {2000, 500}) {
    const ModelFit fit =
        Boost("early_stopping_rounds: 0 n_estimators: 20", ManyValues(2000, values, false));
    EXPECT_GT(fit.training_loss.back(), 0.67) << values;
  }
}

TEST(TargetStatistics, DoNotShowARowTheLabelsOfItsGroupOrOfItsCopies) {
  const Problem problem = ManyValues(2000, 500, true);
  RowFacts grouped = *problem.data.facts;
  RowFacts copied = *problem.data.facts;
  copied.origin.clear();
  for (int row = 0; row < 2000; ++row) {
    grouped.groups.push_back(row % 500);
    copied.origin.push_back(row % 500);
    copied.is_synthetic.push_back(row >= 500);
  }
  for (const RowFacts& facts : {grouped, copied}) {
    EXPECT_GT(Boost("early_stopping_rounds: 0", WithFacts(problem, facts)).training_loss.back(),
              0.67);
  }
}

TEST(Boosting, RefusesWhatItCannotFit) {
  const auto fit = [](const char* settings, const Problem& problem) {
    return FitModelOn(SettingsOf<spec::GradientBoosting>(settings), problem);
  };
  const Problem numbers = RandomProblem({.classes = 0});
  EXPECT_TRUE(FailsWith(fit("objective: POISSON", numbers), "never negative"));
  EXPECT_TRUE(FailsWith(fit("objective: BINARY", numbers), "not one for regression"));
  EXPECT_TRUE(FailsWith(fit("objective: L1", RandomProblem({})), "not one for classes"));
  EXPECT_TRUE(FailsWith(fit("scale_pos_weight: 2", RandomProblem({.classes = 3})), "two classes"));
  EXPECT_TRUE(FailsWith(fit("learning_rate: 1e100", numbers), "Lower learning_rate"));
  EXPECT_TRUE(
      FailsWith(fit("", {MakeDataset({IndicatorColumn("g", 0, {-1, -1})})}), "no features"));
}

}  // namespace
}  // namespace tabserve::testing
