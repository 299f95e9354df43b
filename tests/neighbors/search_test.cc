#include <algorithm>
#include <cmath>

#include "tabserve/runtime/neighbors/search/neighbor_search.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/neighbors/points.h"
#include "tabserve/v1/fitted/neighbors.pb.h"
#include "tabserve/v1/spec/neighbors.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"
#include "tests/support/vector_targets.h"

namespace tabserve::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

constexpr size_t kNeighbors = 7;

struct Shape {
  int numbers;
  int groups;
  // Cells are `origin` plus `unit` times a whole number below `levels`, so distances are exact.
  int levels;
  double unit = 1;
  double origin = 0;
  double gaps = 0;
};

Dataset Lattice(const Shape& shape, size_t rows, uint64_t seed) {
  Random random(seed);
  std::vector<TestColumn> columns;
  for (int i = 0; i < shape.numbers; ++i) {
    std::vector<double> cells(rows);
    for (double& cell : cells) {
      cell = random.Uniform() < shape.gaps ? kGap
                                           : shape.origin + shape.unit * random.Below(shape.levels);
    }
    columns.push_back(NumberColumn("x", cells));
  }
  for (int i = 0; i < shape.groups; ++i) {
    std::vector<Code> cells(rows);
    for (Code& cell : cells) cell = static_cast<Code>(random.Below(4)) - 1;
    columns.push_back(IndicatorColumn("g", 3, cells));
  }
  return MakeDataset(columns);
}

// By sorting the distances to all rows that have the needed feature, with the groups expanded.
std::vector<uint32_t> PlainNearest(const Rows& rows, const std::vector<double>& query,
                                   Metric metric, size_t needed = 0) {
  std::vector<Neighbor> all;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    double sum = 0;
    double shared = 0;
    for (size_t i = 0; i < query.size(); ++i) {
      const double offset = rows[row][i] - query[i];
      if (std::isnan(offset)) continue;
      sum += metric == Metric::kManhattan ? std::abs(offset) : offset * offset;
      ++shared;
    }
    if (metric == Metric::kEuclideanWithGaps) sum = sum / shared * query.size();
    if (shared > 0 && !std::isnan(rows[row][needed])) all.push_back({sum, row});
  }
  all.resize(std::max(all.size(), kNeighbors));
  std::partial_sort(all.begin(), all.begin() + kNeighbors, all.end());
  std::vector<uint32_t> nearest;
  for (size_t i = 0; i < kNeighbors; ++i) nearest.push_back(all[i].row);
  return nearest;
}

std::vector<uint32_t> RowsIn(std::span<const Neighbor> found, size_t list) {
  std::vector<uint32_t> rows;
  for (size_t i = 0; i < kNeighbors; ++i) rows.push_back(found[list * kNeighbors + i].row);
  return rows;
}

TEST(NeighborSearch, EveryMethodFindsWhatSortingDoesTiesIncluded) {
  const Shape shapes[] = {{2, 0, 5},          {3, 2, 1000},        {0, 5, 1},
                          {40, 1, 3},         {4, 0, 9, 1, 1.7e9}, {3, 0, 50, 0x1p-80},
                          {3, 0, 50, 0x1p70}, {2, 0, 1 << 24}};
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(&shape - shapes);
    const Dataset stored = Lattice(shape, 611, 1);
    const Dataset asked = Lattice(shape, 13, 2);
    const Rows rows = RowsOf(stored);
    const Rows queries = RowsOf(asked);
    for (const Metric metric : {Metric::kEuclidean, Metric::kManhattan}) {
      std::vector<std::vector<uint32_t>> expected;
      for (const auto& query : queries) expected.push_back(PlainNearest(rows, query, metric));
      const KdTree tree(PointsOf(stored), metric);
      const Scan scan(PointsOf(stored));
      const Points points = PointsOf(asked);
      ForEachVectorTarget([&] {
        std::vector<Neighbor> scanned(queries.size() * kNeighbors);
        scan.Find(points, scanned);
        for (size_t i = 0; i < queries.size(); ++i) {
          std::vector<Neighbor> walked(kNeighbors);
          tree.Find(points[i], walked);
          EXPECT_EQ(RowsIn(walked, 0), expected[i]);
          if (metric == Metric::kManhattan) continue;
          EXPECT_EQ(RowsIn(scanned, i), expected[i]);
          EXPECT_EQ(scanned[i * kNeighbors].distance, walked[0].distance);
        }
      });
    }
  }
}

TEST(NeighborSearch, FindsDonorsForEachGap) {
  const Shape shape = {.numbers = 3, .groups = 0, .levels = 40, .gaps = 0.3};
  const Dataset stored = Lattice(shape, 900, 1);
  const Dataset asked = Lattice(shape, 40, 2);
  const Rows rows = RowsOf(stored);
  const Rows queries = RowsOf(asked);
  const KdTree tree(PointsOf(stored), Metric::kEuclideanWithGaps, 3);
  const Points points = PointsOf(asked);
  const uint32_t needed[] = {0, 2};
  for (size_t i = 0; i < queries.size(); ++i) {
    std::vector<Neighbor> found(2 * kNeighbors);
    tree.FindHaving(needed, points[i], found);
    for (size_t list = 0; list < 2; ++list) {
      EXPECT_EQ(RowsIn(found, list),
                PlainNearest(rows, queries[i], Metric::kEuclideanWithGaps, needed[list]));
    }
  }
}

TEST(NeighborSearch, TakesTheTreeOnlyWhereItSkipsMostRows) {
  const auto uses_tree = [](const Shape& shape) {
    return NeighborSearch(PointsOf(Lattice(shape, 5000, 1)), Metric::kEuclidean, 5).uses_tree();
  };
  EXPECT_TRUE(uses_tree({2, 0, 1000}));
  EXPECT_TRUE(uses_tree({20, 0, 1}));
  EXPECT_FALSE(uses_tree({20, 0, 1000}));
}

Rows Predict(const std::string& settings, const Problem& problem, const std::vector<double>& x) {
  const ModelFit fit = ValueOrThrow(FitModelOn(SettingsOf<spec::KNeighbors>(settings), problem));
  return RowsOf(ValueOrThrow(ApplyStep(*fit.model, MakeDataset({NumberColumn("x", x)}))));
}

TEST(KNeighbors, AveragesUniformlyOrByDistance) {
  Problem problem = {MakeDataset({NumberColumn("x", {0, 4, 10})}, {.target = {0, 2, 1}})};
  EXPECT_EQ(Predict("n_neighbors: 2", problem, {1, 9}), (Rows{{1}, {1.5}}));
  EXPECT_EQ(Predict("n_neighbors: 2 weights: DISTANCE", problem, {1, 4}), (Rows{{0.5}, {2}}));
  problem.task = MakeTask(3);
  EXPECT_EQ(Predict("n_neighbors: 2", problem, {1}), (Rows{{0.5, 0, 0.5}}));
  EXPECT_TRUE(std::isnan(Predict("n_neighbors: 2", problem, {kGap})[0][0]));
  EXPECT_TRUE(FailsWith(FitModelOn(spec::KNeighbors(), problem), "n_neighbors is 5", "3 rows"));
}

TEST(KNeighbors, IsRefusedIfItDoesNotFitItsInput) {
  const auto apply = [](const std::string& model) {
    return ApplyStep(SettingsOf<fitted::NeighborsModel>(model),
                     MakeDataset({NumberColumn("x", {1})}));
  };
  const std::string rows = "rows {count: 2 numbers: [1, 2]} ";
  EXPECT_OK(apply(rows + "neighborhood {size: 2} targets: [0, 1] class_count: 2"));
  EXPECT_TRUE(FailsWith(apply(""), "no training rows"));
  EXPECT_TRUE(FailsWith(apply("rows {count: 2 numbers: 1}"), "1 numbers"));
  EXPECT_TRUE(FailsWith(apply(rows + "neighborhood {size: 3}"), "neighbor"));
  EXPECT_TRUE(FailsWith(apply(rows + "neighborhood {size: 1} targets: 0"), "1 targets"));
  EXPECT_TRUE(FailsWith(apply(rows + "neighborhood {size: 1} targets: [0, 2] class_count: 2"),
                        "not one of its classes"));
}

TEST(KnnImputer, FallsBackOnTheMeanAndKeepsAnEmptyColumnInPlace) {
  const auto table = [](const std::vector<double>& a, const std::vector<double>& b,
                        const std::vector<double>& c) {
    return MakeDataset({NumberColumn("a", a), NumberColumn("b", b), NumberColumn("c", c)});
  };
  Remarks remarks;
  const StepFit fit = ValueOrThrow(
      FitStepOn(SettingsOf<spec::KnnImputer>("n_neighbors: 2 add_indicator: true"),
                {table({1, 2, 3, 10}, {kGap, kGap, kGap, kGap}, {10, kGap, 30, 80})}, &remarks));
  EXPECT_THAT(remarks.notes, ElementsAre(HasSubstr("'b' is empty")));
  const Rows rows = RowsOf(Applied(fit, table({2, kGap}, {kGap, 7}, {kGap, kGap})));
  EXPECT_THAT(rows[0], Pointwise(DoubleNear(1e-12), {2, 0, 20, 1, 1}));
  EXPECT_THAT(rows[1], Pointwise(DoubleNear(1e-12), {4, 7, 40, 0, 1}));
}

}  // namespace
}  // namespace tabserve::testing
