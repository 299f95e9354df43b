#include "tabserve/train/data/apply.h"

#include "tabserve/runtime/math/product.h"
#include "tabserve/v1/fitted/linear.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

Dataset Mixed() {
  return MakeDataset({IndicatorColumn("g", 2, {0, 1, kNoIndicator}), NumberColumn("x", {1, 2, 3})});
}

absl::StatusOr<Dataset> Scores(const std::string& model, const Dataset& data) {
  return ApplyStep(SettingsOf<fitted::LinearModel>(model), data);
}

TEST(LinearModel, AddsEachFeatureTimesItsCoefficient) {
  EXPECT_EQ(RowsOf(ValueOrThrow(Scores("intercepts: 0.5 coefficients: [10, 20, 1]", Mixed()))),
            (Rows{{11.5}, {22.5}, {3.5}}));
  EXPECT_EQ(RowsOf(ValueOrThrow(
                Scores("intercepts: [0, 100] coefficients: [10, 20, 1, 30, 40, -1]", Mixed()))),
            (Rows{{11, 129}, {22, 138}, {3, 97}}));
}

TEST(LinearModel, GivesThePlainLoopsBitsForAnyShapeOnEveryTarget) {
  Random random(1);
  for (const int scores : {1, 3, 8, 21}) {
    for (const int numbers : {0, 24, 25, 70}) {
      const Dataset data =
          RandomProblem({.rows = 43, .numbers = numbers, .indicator_groups = 2}).data;
      const Rows features = RowsOf(data);
      fitted::LinearModel model;
      Rows expected(features.size());
      for (int score = 0; score < scores; ++score) {
        model.add_intercepts(random.Normal());
        for (auto& row : expected) row.push_back(model.intercepts(score));
        for (size_t i = 0; i < features[0].size(); ++i) {
          const double coefficient = random.Normal();
          model.add_coefficients(coefficient);
          for (size_t row = 0; row < features.size(); ++row) {
            expected[row][score] += coefficient * features[row][i];
          }
        }
      }
      ForEachVectorTarget([&] {
        EXPECT_EQ(RowsOf(ValueOrThrow(ApplyStep(model, data))), expected)
            << scores << " scores, " << numbers << " numbers";
      });
    }
  }
}

TEST(LinearModel, IsRefusedIfItDoesNotFitItsInput) {
  EXPECT_TRUE(FailsWith(Scores("", Mixed()), "no intercepts"));
  EXPECT_TRUE(FailsWith(Scores("intercepts: 0 coefficients: [1, 2]", Mixed()), "2 coefficients"));
  EXPECT_TRUE(FailsWith(
      Scores("intercepts: 0 coefficients: 1", MakeDataset({CategoryColumn("c", {"a"})})), "'c'"));
}

TEST(MatrixProduct, GivesThePlainLoopsBitsOnEveryTarget) {
  Random random(1);
  const auto matrix = [&](size_t size) {
    std::vector<double> cells(size);
    for (double& cell : cells) cell = random.Normal();
    return cells;
  };
  for (const auto [rows, columns, depth] :
       {std::array<size_t, 3>{1, 79, 5}, {8, 23, 300}, {13, 1, 7}, {3, 4, 0}}) {
    const std::vector<double> transposed_left = matrix(depth * rows);
    const std::vector<double> right = matrix(depth * columns);
    const std::vector<double> start = matrix(rows * columns);
    std::vector<double> expected = start;
    for (size_t i = 0; i < expected.size(); ++i) {
      for (size_t k = 0; k < depth; ++k) {
        expected[i] += transposed_left[k * rows + i / columns] * right[k * columns + i % columns];
      }
    }
    const MatrixProduct product = {rows,    columns, depth,        transposed_left.data(),
                                   1,       rows,    right.data(), columns,
                                   nullptr, columns};
    ForEachVectorTarget([&] {
      std::vector<double> out = start;
      MatrixProduct into_out = product;
      into_out.out = out.data();
      AddProduct(into_out);
      EXPECT_EQ(out, expected);
    });
  }
}

}  // namespace
}  // namespace tabserve::testing
