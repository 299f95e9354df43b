#include "tabserve/train/neighbors/svc/svc.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/random.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/neighbors/points.h"
#include "tabserve/train/neighbors/svc/solver.h"
#include "tabserve/train/parallel.h"
#include "tabserve/v1/fitted/neighbors.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

double PlainKernel(const KernelFunction& kernel, const std::vector<double>& a,
                   const std::vector<double>& b) {
  double product = 0;
  double distance = 0;
  const double* other = b.data();
  for (const double x : std::span(a.data(), a.size())) {
    product += x * *other;
    distance += (x - *other) * (x - *other);
    ++other;
  }
  if (kernel.kind == KernelFunction::kRbf) return std::exp(-kernel.gamma * distance);
  return std::pow(kernel.gamma * product + kernel.coef0, kernel.degree);
}

ModelFit Fit(const std::string& settings, const Problem& problem, Remarks* remarks = nullptr) {
  return ValueOrThrow(FitModelOn(SettingsOf<spec::Svc>(settings), problem, remarks));
}

Rows Scores(const ModelFit& fit, const Dataset& data) {
  return RowsOf(ValueOrThrow(ApplyStep(*fit.model, data)));
}

// The rows are too many to be solved at once. The looser tolerance is met in floats.
TEST(SvcSolver, MeetsTheConditionsOfOptimalityAsAPlainLoopComputesThem) {
  const Problem problem = RandomProblem({.rows = 1100, .numbers = 2, .indicator_groups = 1});
  const Rows rows = RowsOf(problem.data);
  const svc::SolverSettings cases[] = {{{KernelFunction::kRbf, 0.3}, 1e-3, 1'000'000},
                                       {{KernelFunction::kPolynomial, 0.1, 1, 2}, 1e-7, 1'000'000},
                                       {{}, 1e-5, 1'000'000}};
  for (const svc::SolverSettings& settings : cases) {
    svc::Dual dual = {PointsOf(problem.data)};
    for (const double label : problem.data.facts->target) {
      dual.variables.push_back({0, label - 1, 2 * label, 2 * label - 1});
    }
    ASSERT_TRUE(ValueOrThrow(svc::Solve(settings, dual)));
    double total = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      dual.variables[i].residual = 2 * problem.data.facts->target[i] - 1;
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const svc::Variable own = dual.variables[i];
      ASSERT_TRUE(own.least <= own.coefficient && own.coefficient <= own.most);
      total += own.coefficient;
      for (size_t j = 0; j < rows.size() && own.coefficient != 0; ++j) {
        dual.variables[j].residual -=
            own.coefficient * PlainKernel(settings.kernel, rows[i], rows[j]);
      }
    }
    EXPECT_NEAR(total, 0, 1e-10);
    EXPECT_LT(dual.FindExtremes().violation(), 1.1 * settings.tolerance);
  }
}

TEST(Svc, PutsTheMarginThroughTheNearestRows) {
  const Problem problem = {
      MakeDataset({NumberColumn("x", {-3, 1, 3, 9})}, {.target = {0, 0, 1, 1}}), MakeTask(2)};
  const ModelFit fit = Fit("kernel: LINEAR probability: true", problem);
  EXPECT_NEAR(Scores(fit, problem.data)[3][0], 7, 1e-3);
  EXPECT_THAT(fit.importances, Pointwise(DoubleNear(1e-3), {1}));
  EXPECT_EQ(fit.link, fitted::Output::MARGINS);
  EXPECT_TRUE(fit.needs_calibration);
}

// Two overlapping classes, told apart by a column that is stretched and moved.
Problem Overlapping(double scale, double offset) {
  Random random(1);
  std::vector<double> a, b, target;
  for (int row = 0; row < 60; ++row) {
    a.push_back((row % 2 + random.Normal()) * scale + offset);
    b.push_back(random.Normal() * scale);
    target.push_back(row % 2);
  }
  return {MakeDataset({NumberColumn("a", a), NumberColumn("b", b)}, {.target = target}),
          MakeTask(2)};
}

TEST(Svc, ALinearKernelIsIndifferentToAnOffset) {
  const Problem plain = Overlapping(1, 0);
  const Problem moved = Overlapping(1, 1.7e9);
  const Rows expected = Scores(Fit("kernel: LINEAR tol: 1e-6", plain), plain.data);
  const Rows scores = Scores(Fit("kernel: LINEAR tol: 1e-6", moved), moved.data);
  for (size_t row = 0; row < scores.size(); ++row)
    EXPECT_NEAR(scores[row][0], expected[row][0], 1e-4);
}

TEST(Svc, GivesUpOnUnscaledRowsWithAWarning) {
  Remarks remarks;
  Fit("kernel: LINEAR", Overlapping(1e5, 0), &remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("Scale the features")));
}

TEST(Svc, ScoresHaveTheSameBitsOnEveryTargetAloneAndInABatch) {
  const Problem problem = RandomProblem({.rows = 333, .indicator_groups = 2, .classes = 3});
  for (const char* settings : {"", "kernel: POLY", "kernel: LINEAR"}) {
    const ModelFit fit = Fit(settings, problem);
    const Rows expected = Scores(fit, problem.data);
    ForEachVectorTarget([&] {
      EXPECT_EQ(Scores(fit, problem.data), expected);
      const RowIndex row = 41;
      EXPECT_EQ(Scores(fit, problem.data.TakeRows({&row, 1}))[0], expected[row]);
    });
  }
}

TEST(Svc, GivesTheSameBytesAtAnyThreadCount) {
  const Problem problem = RandomProblem({.rows = 3000, .indicator_groups = 1});
  std::string bytes[2];
  for (const int threads : {1, 4}) {
    WithThreads(threads, [&] { bytes[threads / 4] = Fit("", problem).model->SerializeAsString(); });
  }
  EXPECT_EQ(bytes[0], bytes[1]);
}

TEST(Svc, AClassWithoutRowsNeverWins) {
  Problem problem = RandomProblem({.classes = 2});
  problem.task = MakeTask(3);
  for (const auto& scores : Scores(Fit("", problem), problem.data)) {
    EXPECT_LT(scores[2], std::max(scores[0], scores[1]));
  }
}

TEST(Svc, WarnsAtTheStepLimitAndRefusesWhatItCannotFit) {
  Remarks remarks;
  Fit("max_iter: 0", RandomProblem({}), &remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("max_iter")));
  EXPECT_TRUE(FailsWith(
      FitModelOn(SettingsOf<spec::Svc>("kernel: POLY gamma {number: 1e200}"), RandomProblem({})),
      "overflows"));
  EXPECT_TRUE(
      FailsWith(FitModelOn(spec::Svc(), {MakeDataset({NumberColumn("x", {1, 2})}), MakeTask(2)}),
                "two classes"));
  const Task numbers = MakeTask(0);
  PreviewContext regressing{numbers};
  EXPECT_TRUE(FailsWith(PreviewSvc({}, {}, regressing), "regression"));
}

TEST(SupportVectorModel, IsRefusedIfItDoesNotFitItsInput) {
  const auto apply = [](const std::string& support) {
    return ApplyStep(
        SettingsOf<fitted::SupportVectorModel>(
            "class_count: 2 support {gamma: 0.5 rows {count: 2 numbers: [0, 3]} " + support + "}"),
        MakeDataset({NumberColumn("x", {1})}));
  };
  EXPECT_NEAR(RowsOf(ValueOrThrow(
                  apply("rows_by_class: [1, 1] coefficients: [-1, 2] intercepts: 5")))[0][0],
              5 - std::exp(-0.5) + 2 * std::exp(-2), 1e-13);
  EXPECT_TRUE(FailsWith(apply("kernel: 7"), "kernel 7"));
  EXPECT_TRUE(FailsWith(apply("degree: -1"), "degree -1"));
  EXPECT_TRUE(FailsWith(apply("rows_by_class: [3, -1]"), "row 3"));
  EXPECT_TRUE(FailsWith(apply("rows_by_class: [1, 1] coefficients: 1"), "1 coefficients"));
  EXPECT_TRUE(FailsWith(apply("rows_by_class: [1, 1] coefficients: [1, 1]"), "0 intercepts"));
}

}  // namespace
}  // namespace tabserve::testing
