#include "tabserve/train/neighbors/resampling/resamplers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tabserve/train/neighbors/resampling/surroundings.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Each class's values of the one feature.
Problem OnALine(const Rows& by_class) {
  std::vector<double> cells;
  RowFacts facts;
  for (size_t label = 0; label < by_class.size(); ++label) {
    cells.insert(cells.end(), by_class[label].begin(), by_class[label].end());
    facts.target.resize(cells.size(), label);
  }
  facts.origin = resampling::FirstRows(cells.size());
  facts.weights.assign(facts.origin.begin(), facts.origin.end());
  return {MakeDataset({NumberColumn("x", cells)}, facts), MakeTask(by_class.size())};
}

std::vector<double> Range(double first, size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <typename Settings>
Dataset Resampled(const std::string& settings, const Problem& problem, Remarks* remarks = nullptr) {
  const StepFit fit = ValueOrThrow(FitStepOn(SettingsOf<Settings>(settings), problem, remarks));
  EXPECT_TRUE(fit.steps.empty());
  return fit.rows.value();
}

std::vector<int> ClassSizes(const Dataset& data) {
  std::vector<int> sizes(std::ranges::max(data.facts->target) + 1);
  for (size_t row = 0; row < data.rows(); ++row) ++sizes[data.facts->class_of(row)];
  return sizes;
}

TEST(Resamplers, ReachTheSizesThatTheStrategyNames) {
  const auto sizes = []<typename Settings>(Settings, const std::string& strategy,
                                           const Problem& problem) {
    return ClassSizes(Resampled<Settings>("sampling_strategy {" + strategy + "}", problem));
  };
  const Problem three = OnALine({Range(0, 20), Range(30, 7), Range(50, 12)});
  const Problem two = OnALine({Range(0, 10), Range(30, 100)});
  const spec::RandomUnderSampler under;
  const spec::RandomOverSampler over;
  EXPECT_THAT(sizes(under, "", three), ElementsAre(7, 7, 7));
  EXPECT_THAT(sizes(under, "classes: 'majority'", three), ElementsAre(7, 7, 12));
  EXPECT_THAT(sizes(under, "classes: 'not majority'", three), ElementsAre(20, 7, 7));
  EXPECT_THAT(sizes(under, "ratio: 0.3", two), ElementsAre(10, 33));
  EXPECT_THAT(sizes(over, "", three), ElementsAre(20, 20, 20));
  EXPECT_THAT(sizes(over, "classes: 'minority'", three), ElementsAre(20, 20, 12));
  EXPECT_THAT(sizes(over, "ratio: 0.29", two), ElementsAre(29, 100));
  EXPECT_THAT(sizes(spec::Smote(), "rows {key: '2' value: 50}", three), ElementsAre(20, 7, 50));
}

TEST(Resamplers, RefuseAStrategyThatCannotBeMet) {
  const auto over = [](const std::string& strategy, const Problem& problem) {
    return FitStepOn(SettingsOf<spec::RandomOverSampler>("sampling_strategy {" + strategy + "}"),
                     problem);
  };
  Problem problem = OnALine({Range(0, 10), Range(30, 5)});
  EXPECT_TRUE(FailsWith(over("ratio: 0.2", problem), "2 rows of class '1', which has 5"));
  EXPECT_TRUE(FailsWith(over("classes: 'most'", problem), "'most'", "'not minority'"));
  EXPECT_TRUE(FailsWith(over("rows {key: 'x' value: 9}", problem), "'x' is not a class"));
  EXPECT_TRUE(FailsWith(over("rows {key: '1' value: 2000000000}", problem), "limit"));
  problem.task = MakeTask(3);
  EXPECT_TRUE(FailsWith(over("ratio: 1", problem), "needs two classes"));
  problem.task = MakeTask(0);
  EXPECT_TRUE(FailsWith(over("", problem), "regression"));
}

TEST(Resamplers, SayWhereEachRowCameFrom) {
  const Problem problem = OnALine({Range(0, 30), Range(30, 8)});
  const Dataset fewer = Resampled<spec::RandomUnderSampler>("", problem);
  EXPECT_EQ(std::ranges::adjacent_find(fewer.facts->origin, std::greater_equal()),
            fewer.facts->origin.end());
  for (const Dataset& more :
       {Resampled<spec::RandomOverSampler>("", problem), Resampled<spec::Smote>("", problem)}) {
    for (size_t row = 0; row < more.rows(); ++row) {
      const RowIndex origin = more.facts->origin[row];
      EXPECT_EQ(more.facts->is_synthetic[row], row >= 38);
      EXPECT_TRUE(row < 38 ? origin == row : origin >= 30);
      EXPECT_EQ(more.facts->weights[row], origin);
      EXPECT_LE(std::abs(more.cells<double>(0)[row] - origin), 5);
    }
  }
}

TEST(Smote, BlendsNumbersWithANeighborAndCopiesCategoriesFromTheNearer) {
  const Problem problem = {MakeDataset({NumberColumn("x", {0, 10, 100, 110, 50, 51}),
                                        CategoryColumn("c", {"a", "b", "c", "d", "a", "a"}),
                                        IndicatorColumn("g", 4, {0, 1, 2, 3, 0, 0}),
                                        NumberColumn("flag", {-1, 2, -1, 2, 2, 2})},
                                       {.target = {1, 1, 1, 1, 0, 0}}),
                           MakeTask(2)};
  const Dataset data = Resampled<spec::Smote>(
      "k_neighbors: 1 sampling_strategy {rows {key: '1' value: 100}}", problem);
  ASSERT_EQ(data.rows(), 102);
  for (size_t row = 6; row < data.rows(); ++row) {
    const double x = data.cells<double>(0)[row];
    EXPECT_TRUE((x > 0 && x < 10) || (x > 100 && x < 110)) << x;
    const Code nearer = (x > 5) + (x > 50) + (x > 105);
    EXPECT_EQ(data.cells<Code>(1)[row], nearer);
    EXPECT_EQ(data.cells<Code>(2)[row], nearer);
    EXPECT_EQ(data.cells<double>(3)[row], problem.data.cells<double>(3)[nearer]);
  }
}

TEST(Smote, DoesNotBlendAnEncodedCategory) {
  Problem problem = OnALine({Range(0, 30), Range(30, 8)});
  problem.data.schema[0].encodes_category = true;
  const Dataset data = Resampled<spec::Smote>("", problem);
  for (const double cell : data.cells<double>(0)) EXPECT_EQ(cell, std::round(cell));
}

TEST(Smote, NamesTheClassThatIsTooSmallAndTheLargestKThatWorks) {
  EXPECT_TRUE(FailsWith(FitStepOn(spec::Smote(), OnALine({Range(0, 10), Range(20, 3)})),
                        "k_neighbors is 5", "class '1' has only 3 rows", "at most 2"));
}

TEST(Adasyn, StartsFromRowsThatOtherClassesSurround) {
  const Dataset data =
      Resampled<spec::Adasyn>("n_neighbors: 2", OnALine({Range(0, 20), {19.4, 100, 101, 102}}));
  EXPECT_THAT(ClassSizes(data), ElementsAre(20, 20));
  EXPECT_EQ(std::ranges::count(data.facts->origin, 20), 17);
}

TEST(Adasyn, SpreadsRowsEvenlyOverASeparatedClassAndSaysSo) {
  Remarks remarks;
  const Dataset data =
      Resampled<spec::Adasyn>("", OnALine({Range(0, 10), Range(100, 6)}), &remarks);
  EXPECT_THAT(ClassSizes(data), ElementsAre(10, 10));
  EXPECT_THAT(remarks.notes, ElementsAre(HasSubstr("class '1'")));
}

// The classes are level, so nothing is added.
TEST(Cleaning, DropsRowsOfEveryClassAtTheBorder) {
  const Problem problem = OnALine({{0, 1, 2.1, 3.3, 10}, {10.5, 20, 21, 22.1, 23.3}});
  EXPECT_THAT(Resampled<spec::SmoteTomek>("", problem).facts->origin,
              ElementsAre(0, 1, 2, 3, 6, 7, 8, 9));
  const Problem mixed = OnALine({{0, 1, 2.1, 3.3, 4.6, 30}, {5.5, 20, 21, 22.1, 23.3, 24.6}});
  EXPECT_THAT(Resampled<spec::SmoteEnn>("", mixed).facts->origin,
              ElementsAre(0, 1, 2, 7, 8, 9, 10, 11));
}

TEST(Cleaning, RefusesToDropAWholeClass) {
  EXPECT_TRUE(FailsWith(FitStepOn(spec::SmoteEnn(), OnALine({Range(0, 6), Range(0.5, 6)})),
                        "every row of class '0'"));
}

}  // namespace
}  // namespace tabserve::testing
