// A convex problem's minimum is where its gradient vanishes, so these tests need no other solver.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tabserve/train/data/apply.h"
#include "tabserve/train/linear/models.h"
#include "tabserve/train/parallel.h"
#include "tabserve/v1/fitted/linear.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pointwise;

const fitted::LinearModel& ModelOf(const ModelFit& fit) {
  return static_cast<const fitted::LinearModel&>(*fit.model);
}

template <typename Settings>
ModelFit Fit(const std::string& settings, const Problem& problem, Remarks* remarks = nullptr) {
  return ValueOrThrow(FitModelOn(SettingsOf<Settings>(settings), problem, remarks));
}

Problem WithWeights(Problem problem) {
  RowFacts facts = *problem.data.facts;
  for (size_t row = 0; row < facts.rows(); ++row) facts.weights.push_back(row % 4 * 1.5);
  problem.data.facts = std::make_shared<RowFacts>(facts);
  return problem;
}

// Turns a row's scores into the derivatives of its loss.
void Differentiate(fitted::Output::Link link, double target, std::vector<double>& scores) {
  if (link == fitted::Output::IDENTITY) {
    scores[0] -= target;
  } else if (link == fitted::Output::SIGMOID) {
    scores[0] = 1 / (1 + std::exp(-scores[0])) - target;
  } else if (link == fitted::Output::MARGINS) {
    for (size_t i = 0; i < scores.size(); ++i) scores[i] -= i == target ? 1 : -1;
  } else {
    for (double& score : scores) score = std::exp(score);
    const double total = std::reduce(scores.begin(), scores.end());
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = scores[i] / total - (i == target);
  }
}

struct Optimum {
  double l1 = 0;
  double l2 = 0;
  bool has_intercept = true;
};

void ExpectOptimal(const ModelFit& fit, const Problem& problem, Optimum optimum) {
  const fitted::LinearModel& model = ModelOf(fit);
  const Rows features = RowsOf(problem.data);
  Rows slopes = RowsOf(ValueOrThrow(ApplyStep(model, problem.data)));
  const size_t width = features[0].size();
  for (size_t row = 0; row < features.size(); ++row) {
    Differentiate(fit.link, problem.data.facts->target[row], slopes[row]);
  }
  for (int score = 0; score < model.intercepts_size(); ++score) {
    std::vector<double> gradient(width + 1);
    for (size_t row = 0; row < features.size(); ++row) {
      const double slope = problem.data.facts->weight_of(row) * slopes[row][score];
      for (size_t i = 0; i < width; ++i) gradient[i] += slope * features[row][i];
      gradient[width] += slope;
    }
    EXPECT_NEAR(optimum.has_intercept ? gradient[width] : model.intercepts(score), 0, 1e-6);
    for (size_t i = 0; i < width; ++i) {
      const double w = model.coefficients(score * width + i);
      const double l1_slope =
          w == 0 ? std::clamp(-gradient[i], -optimum.l1, optimum.l1) : std::copysign(optimum.l1, w);
      ASSERT_NEAR(gradient[i] + optimum.l2 * w + l1_slope, 0, 1e-5) << "feature " << i;
    }
  }
}

// Narrow, wider than long, and with more categories than are ever factored.
const ProblemShape kShapes[] = {{.rows = 450, .numbers = 5, .indicator_groups = 11},
                                {.rows = 60, .numbers = 150},
                                {.rows = 300, .numbers = 2, .indicator_groups = 2, .values = 700}};

TEST(LogisticRegression, ReachesTheOptimumOfEveryPenalty) {
  const std::pair<std::string, Optimum> cases[] = {
      {"", {.l2 = 1}},
      {"C: 100 fit_intercept: false", {.l2 = 0.01, .has_intercept = false}},
      {"C: 0.5 penalty: L1", {.l1 = 2}},
      {"C: 2 l1_ratio: 0.25", {.l1 = 0.125, .l2 = 0.375}}};
  for (ProblemShape shape : kShapes) {
    for (const int classes : {2, 3}) {
      shape.classes = classes;
      const Problem problem = WithWeights(RandomProblem(shape));
      for (const auto& [settings, optimum] : cases) {
        SCOPED_TRACE(absl::StrCat(shape.rows, " rows, ", classes, " classes, ", settings));
        Remarks remarks;
        ExpectOptimal(Fit<spec::LogisticRegression>(settings, problem, &remarks), problem, optimum);
        EXPECT_THAT(remarks.warnings, IsEmpty());
      }
    }
  }
}

// Past 500 numbers, the Hessian is taken from rounded rows.
TEST(LogisticRegression, ReachesTheOptimumOfAWideTableOnEveryTarget) {
  const Problem problem =
      WithWeights(RandomProblem({.rows = 403, .numbers = 522, .indicator_groups = 2}));
  const std::pair<std::string, Optimum> cases[] = {
      {"", {.l2 = 1}},
      {"C: 100 fit_intercept: false", {.l2 = 0.01, .has_intercept = false}},
      {"C: 2 l1_ratio: 0.25", {.l1 = 0.125, .l2 = 0.375}}};
  for (const auto& [settings, optimum] : cases) {
    SCOPED_TRACE(settings);
    Remarks remarks;
    ExpectOptimal(Fit<spec::LogisticRegression>(settings, problem, &remarks), problem, optimum);
    EXPECT_THAT(remarks.warnings, IsEmpty());
  }
  ForEachVectorTarget(
      [&] { ExpectOptimal(Fit<spec::LogisticRegression>("", problem), problem, {.l2 = 1}); });
}

// As after `drop: first`, or a selector that keeps part of a group.
TEST(LogisticRegression, ConvergesInAFewStepsWhenRowsLackAnIndicator) {
  std::vector<Code> rare;
  std::vector<Code> common;
  RowFacts facts;
  for (int row = 0; row < 700; ++row) {
    rare.push_back(row % 11 == 0 ? 0 : -1);
    common.push_back(row % 4 - 1);
    facts.target.push_back(row % 7 < row % 4 + 2);
  }
  const Problem problem = {
      MakeDataset({IndicatorColumn("rare", 1, rare), IndicatorColumn("common", 3, common)}, facts),
      MakeTask(2)};
  Remarks remarks;
  ExpectOptimal(Fit<spec::LogisticRegression>("max_iter: 8", problem, &remarks), problem,
                {.l2 = 1});
  EXPECT_THAT(remarks.warnings, IsEmpty());
}

TEST(LogisticRegression, NeedsNoPenaltyDespiteRedundantIndicators) {
  const Problem problem = RandomProblem({.rows = 900, .indicator_groups = 2, .classes = 3});
  ExpectOptimal(Fit<spec::LogisticRegression>("penalty: NONE", problem), problem, {});
}

TEST(LogisticRegression, L1SetsUselessFeaturesToExactlyZero) {
  const ModelFit fit =
      Fit<spec::LogisticRegression>("penalty: L1 C: 0.2", RandomProblem(kShapes[1]));
  EXPECT_TRUE(fit.is_sparse);
  EXPECT_GT(std::ranges::count(fit.importances, 0.0), 120);
  EXPECT_GT(std::ranges::max(fit.importances), 0);
}

TEST(LogisticRegression, IsIndifferentToTheOriginAndUnitOfAColumn) {
  const RowFacts facts = {.target = {0, 0, 1, 0, 1, 0, 1, 1}};
  const auto scores = [&](double origin, double unit) {
    std::vector<double> cells;
    for (int i = 0; i < 8; ++i) cells.push_back(origin + unit * i);
    const Problem problem = {MakeDataset({NumberColumn("x", cells)}, facts), MakeTask(2)};
    const ModelFit fit = Fit<spec::LogisticRegression>("penalty: NONE", problem);
    return RowsOf(ValueOrThrow(ApplyStep(*fit.model, problem.data)))[7];
  };
  EXPECT_THAT(scores(1.7e9, 30), Pointwise(DoubleNear(1e-7), scores(0, 1)));
  EXPECT_THAT(scores(0, 1e-30), Pointwise(DoubleNear(1e-9), scores(0, 1)));
  EXPECT_THAT(scores(0, 1e200), Pointwise(DoubleNear(1e-9), scores(0, 1)));
}

// The optimum of two mirrored rows has x / (1 + exp(wx)) = w / 2.
TEST(LogisticRegression, FindsTheOptimumOfSeparatedClassesOnAHugeScale) {
  const Problem problem = {MakeDataset({NumberColumn("x", {-1e9, 1e9})}, {.target = {0, 1}}),
                           MakeTask(2)};
  const double w = ModelOf(Fit<spec::LogisticRegression>("", problem)).coefficients(0);
  EXPECT_NEAR(2e9 / (1 + std::exp(w * 1e9)) / w, 1, 1e-6);
}

TEST(LogisticRegression, BalancedWeightsMakeTheClassesEquallyLikely) {
  const Problem problem = {MakeDataset({NumberColumn("x", {7, 7, 7, 7})}, {.target = {0, 0, 0, 1}}),
                           MakeTask(2)};
  const auto intercept = [&](const std::string& settings) {
    return ModelOf(Fit<spec::LogisticRegression>(settings, problem)).intercepts(0);
  };
  EXPECT_NEAR(intercept(""), -std::log(3), 1e-9);
  EXPECT_NEAR(intercept("class_weight {rule: BALANCED}"), 0, 1e-9);
  EXPECT_NEAR(intercept("class_weight {by_class {key: '1' value: 6}}"), std::log(2), 1e-9);
}

TEST(LogisticRegression, WarnsAtTheIterationLimitAndOfSeparatedClasses) {
  Remarks remarks;
  Fit<spec::LogisticRegression>("max_iter: 1", RandomProblem({}), &remarks);
  Fit<spec::LogisticRegression>("penalty: NONE", RandomProblem(kShapes[1]), &remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("Raise max_iter"), HasSubstr("separate")));
}

TEST(LogisticRegression, AClassWithoutRowsIsNeverPredicted) {
  Problem problem = RandomProblem({.classes = 3});
  problem.task = MakeTask(4);
  ExpectOptimal(Fit<spec::LogisticRegression>("", problem), problem, {.l2 = 1});
}

TEST(LogisticRegression, AFamilyMatchesItsMembersFittedAlone) {
  const Problem problem = RandomProblem({.rows = 500, .indicator_groups = 2});
  std::vector<spec::LogisticRegression> settings;
  for (const char* text : {"C: 100", "C: 0.01", "class_weight {rule: BALANCED}", "penalty: L1", "",
                           "C: 3 max_iter: 1", "penalty: NONE", "fit_intercept: false"}) {
    settings.push_back(SettingsOf<spec::LogisticRegression>(text));
  }
  std::vector<const spec::LogisticRegression*> family;
  for (const auto& member : settings) family.push_back(&member);
  std::vector<absl::StatusOr<ModelFit>> fits(family.size());
  FitLogisticRegression(family, problem.data, problem.context(),
                        [&](size_t i, absl::StatusOr<ModelFit> fit) { fits[i] = std::move(fit); });
  for (size_t i = 0; i < family.size(); ++i) {
    const ModelFit alone = ValueOrThrow(FitModelOn(settings[i], problem));
    EXPECT_THAT(ModelOf(ValueOrThrow(fits[i])).coefficients(),
                Pointwise(DoubleNear(1e-8), ModelOf(alone).coefficients()))
        << i;
  }
}

TEST(LogisticRegression, GivesTheSameBytesAtAnyThreadCount) {
  const Problem problem = RandomProblem({.rows = 30'000, .indicator_groups = 2});
  std::string bytes[2];
  for (const int threads : {1, 4}) {
    WithThreads(threads, [&] {
      bytes[threads / 4] = Fit<spec::LogisticRegression>("", problem).model->SerializeAsString();
    });
  }
  EXPECT_EQ(bytes[0], bytes[1]);
}

TEST(LeastSquares, ReachesTheOptimum) {
  for (ProblemShape shape : kShapes) {
    SCOPED_TRACE(shape.rows);
    shape.classes = 0;
    const Problem numbers = WithWeights(RandomProblem(shape));
    ExpectOptimal(Fit<spec::Ridge>("alpha: 3", numbers), numbers, {.l2 = 3});
    ExpectOptimal(Fit<spec::LinearRegression>("", numbers), numbers, {});
    ExpectOptimal(Fit<spec::LinearRegression>("fit_intercept: false", numbers), numbers,
                  {.has_intercept = false});
    shape.classes = 3;
    const Problem classes = RandomProblem(shape);
    ExpectOptimal(Fit<spec::Ridge>("", classes), classes, {.l2 = 1});
  }
}

TEST(LeastSquares, TakesTheSmallestOfEquallyGoodSolutions) {
  const Problem problem = {
      MakeDataset({IndicatorColumn("g", 3, {0, 0, 0, 1, 2}), NumberColumn("c", {5, 5, 5, 5, 5})},
                  {.target = {1, 2, 3, 4, 9}})};
  const ModelFit fit = Fit<spec::LinearRegression>("", problem);
  EXPECT_THAT(ModelOf(fit).coefficients(), Pointwise(DoubleNear(1e-6), {-3.0, -1.0, 4.0, 0.0}));
  EXPECT_NEAR(ModelOf(fit).intercepts(0), 5, 1e-6);
}

TEST(LinearModels, RefuseWhatTheyCannotFit) {
  const Task classes = MakeTask(2);
  const Task numbers = MakeTask(0);
  PreviewContext classifying{classes};
  PreviewContext regressing{numbers};
  EXPECT_TRUE(FailsWith(PreviewLogisticRegression({}, {}, regressing), "ridge"));
  EXPECT_TRUE(FailsWith(PreviewLinearRegression({}, {}, classifying), "logistic_regression"));
  EXPECT_TRUE(FailsWith(PreviewRidge(SettingsOf<spec::Ridge>("solver: 'qr'"), {}, regressing),
                        "'qr'", "'cholesky'"));
  EXPECT_TRUE(
      FailsWith(PreviewRidge(SettingsOf<spec::Ridge>("class_weight {by_class {key: 'z' value: 2}}"),
                             {}, classifying),
                "'z' is not a class"));
  const Problem one_class = {MakeDataset({NumberColumn("x", {1, 2})}), classes};
  EXPECT_TRUE(FailsWith(FitModelOn(spec::LogisticRegression(), one_class), "two classes", "'0'"));
  const Problem huge = {
      MakeDataset({NumberColumn("x", {-1.7e308, 1.7e308, 1.7e308})}, {.target = {1, 2, 3}})};
  EXPECT_TRUE(FailsWith(FitModelOn(spec::Ridge(), huge), "overflowed"));
}

}  // namespace
}  // namespace tabserve::testing
