#include <algorithm>
#include <cmath>

#include "tabserve/train/decisions/threshold.h"
#include "tabserve/train/scores/bootstrap.h"
#include "tabserve/train/spec/load.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

// Calibrated probabilities in steps of 0.02, so that many are tied.
ScoredRows RandomRows(size_t count, uint64_t seed) {
  Random random(seed);
  ScoredRows rows{.kind = AnswerKind::kProbabilities, .predictions = {.rows = count, .width = 2}};
  for (size_t row = 0; row < count; ++row) {
    const double chance = static_cast<double>(random.Below(50)) / 50;
    rows.facts.target.push_back(random.Uniform() < chance ? 1 : 0);
    rows.predictions.outputs.insert(rows.predictions.outputs.end(), {1 - chance, chance});
    rows.predictions.labels.push_back(chance > 0.5 ? 1 : 0);
  }
  return rows;
}

Confusion ConfusionAt(double threshold, const ScoredRows& rows) {
  Confusion confusion(2);
  for (size_t row = 0; row < rows.rows(); ++row)
    confusion.Add(rows.facts.class_of(row), rows.score_for(row, 1) >= threshold ? 1 : 0, 1);
  return confusion;
}

absl::StatusOr<double> Tune(const std::string& rule, const ScoredRows& rows) {
  return TuneThreshold(ValueOrThrow(ParseSpec("threshold: " + rule)).threshold().rule(), rows,
                       MakeTask(2));
}

TEST(Threshold, NoOtherThresholdMeetsTheRuleBetter) {
  const std::pair<std::string, double (*)(const Confusion&)> rules[] = {
      {"{maximize: f1}", [](const Confusion& c) { return *c.F1(1); }},
      {"{min_recall: 0.9}",
       [](const Confusion& c) { return c.Recall(1) >= 0.9 ? *c.Precision(1) : -1; }},
      {"{min_precision: 0.75}",
       [](const Confusion& c) { return c.Precision(1) >= 0.75 ? *c.Recall(1) : -1; }},
      {"{cost: {fp: 1, fn: 10}}",
       [](const Confusion& c) { return -c.at(0, 1) - 10 * c.at(1, 0); }}};
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const ScoredRows rows = RandomRows(300, seed);
    for (const auto& [rule, merit] : rules) {
      double best = -1e9;
      for (int step = 0; step <= 50; ++step)
        best = std::max(best, merit(ConfusionAt(step / 50.0, rows)));
      EXPECT_EQ(merit(ConfusionAt(ValueOrThrow(Tune(rule, rows)), rows)), best) << rule;
    }
  }
}

TEST(Threshold, APrecisionOutOfReachIsRefused) {
  ScoredRows rows = RandomRows(300, 1);
  for (double& label : rows.facts.target) label = 1 - label;
  EXPECT_TRUE(FailsWith(Tune("{min_precision: 0.99}", rows), "no threshold reaches",
                        "Lower min_precision"));
}

TEST(Bootstrap, AnAccuracysIntervalIsTheBinomialOne) {
  const Task task = MakeTask(2);
  const Score* accuracy[] = {ValueOrThrow(FindScore("accuracy", task))};
  for (const size_t count : {400, 5000}) {
    const ScoredRows rows = RandomRows(count, 1);
    Scorer scorer(rows, task);
    const double value = *accuracy[0]->Of(scorer);
    const double reach = 1.96 * std::sqrt(value * (1 - value) / static_cast<double>(count));
    const Interval interval = BootstrapIntervals(rows, task, accuracy, 1)[0].value();
    EXPECT_NEAR(interval.low, value - reach, reach / 4);
    EXPECT_NEAR(interval.high, value + reach, reach / 4);
    EXPECT_EQ(BootstrapIntervals(rows, task, accuracy, 1, &rows)[0].value().high, 0);
  }
}

TEST(Scores, AnUndefinedScoreIsNotReportedAsZero) {
  const Task task = MakeTask(2);
  const ScoredRows baseline = ConstantBaseline({.target = {0, 0, 1}}, {.target = {0, 0}}, task);
  Scorer scorer(baseline, task);
  for (const char* name : {"precision", "recall", "f1", "roc_auc", "average_precision"}) {
    EXPECT_EQ(ValueOrThrow(FindScore(name, task))->Of(scorer), std::nullopt) << name;
  }
  EXPECT_TRUE(FailsWith(FindScore("f1", MakeTask(3)), "f1_macro"));
}

TEST(Scores, RarePositivesAreJudgedByAveragePrecision) {
  RowFacts facts{.target = std::vector<double>(100)};
  std::fill_n(facts.target.begin(), 9, 1);
  EXPECT_EQ(DefaultScore(MakeTask(2), facts), "average_precision");
  facts.target[9] = 1;
  EXPECT_EQ(DefaultScore(MakeTask(2), facts), "roc_auc");
}

}  // namespace
}  // namespace tabserve::testing
