// Neither the shortcuts of a search nor the machine may change a model.

#include "tabserve/train/parallel.h"
#include "tabserve/train/trees/boosting/boosting.h"
#include "tabserve/train/trees/forest/forest.h"
#include "tests/support/vector_targets.h"
#include "tests/trees/helpers.h"

namespace tabserve::testing {
namespace {

void ExpectSame(const ModelFit& a, const ModelFit& b) {
  EXPECT_TRUE(a.model->SerializeAsString() == b.model->SerializeAsString());
  EXPECT_EQ(a.importances, b.importances);
  EXPECT_EQ(a.training_loss, b.training_loss);
  EXPECT_EQ(a.validation_loss, b.validation_loss);
}

// Every way to take one piece from each list.
std::vector<std::string> Grid(const std::vector<std::vector<std::string>>& lists) {
  std::vector<std::string> grid = {""};
  for (const auto& list : lists) {
    std::vector<std::string> longer;
    for (const std::string& start : grid) {
      for (const std::string& piece : list) longer.push_back(absl::StrCat(start, " ", piece));
    }
    grid = longer;
  }
  return grid;
}

template <typename Settings>
void ExpectFamilyFitsAsAlone(void (*fit)(std::span<const Settings* const>, const Dataset&,
                                         const FitContext&, ModelSink),
                             const std::vector<std::string>& grid) {
  std::vector<Settings> all(grid.size());
  std::vector<const Settings*> family;
  for (size_t i = 0; i < grid.size(); ++i)
    family.push_back(&(all[i] = SettingsOf<Settings>(grid[i])));
  for (const int classes : {0, 3}) {
    const Problem problem = RandomProblem({.rows = 300,
                                           .categories = 1,
                                           .indicator_groups = 2,
                                           .values = 8,
                                           .classes = classes,
                                           .gaps = 0.1});
    std::vector<absl::StatusOr<ModelFit>> fits(grid.size());
    fit(family, problem.data, problem.context(),
        [&](size_t position, absl::StatusOr<ModelFit> one) { fits[position] = std::move(one); });
    for (size_t i = 0; i < grid.size(); ++i) {
      SCOPED_TRACE(grid[i]);
      ExpectSame(ValueOrThrow(fits[i]), Fit<Settings>(grid[i], problem));
    }
  }
}

TEST(Families, CutForestsOutOfTheLargest) {
  ExpectFamilyFitsAsAlone(
      FitRandomForest, Grid({{"n_estimators: 7", "n_estimators: 3"},
                             {"max_depth: 2", "", "max_depth: 5"},
                             {"", "min_samples_split {count: 10}", "min_samples_split {share: 1}"},
                             {"", "max_features {count: 1} max_bins: 9"}}));
}

TEST(Families, CutTreesOutOfTheLargest) {
  ExpectFamilyFitsAsAlone(FitDecisionTree,
                          Grid({{"max_depth: 3", ""}, {"", "min_samples_leaf {count: 4}"}}));
}

TEST(Families, TakeBoostedTreesFromTheLongestRun) {
  ExpectFamilyFitsAsAlone(
      FitGradientBoosting,
      Grid({{"n_estimators: 60", "n_estimators: 4", "n_estimators: 15"},
            {"early_stopping_rounds: 0", "early_stopping_rounds: 3 early_stopping_folds: 2"},
            {"", "subsample: 0.7 colsample_bytree: 0.5 extra_trees: true"},
            {"", "max_bin: 10 target_statistics_above: 3"}}));
}

TEST(Machines, GiveTheSameModelWithAnyNumberOfThreads) {
  const Problem tall = RandomProblem({.rows = 21000, .categories = 3, .values = 70, .gaps = 0.1});
  const Problem wide = RandomProblem({.rows = 8200, .numbers = 130, .classes = 0});
  const Problem many = RandomProblem({.rows = 9000, .classes = 7});
  const auto fit_all = [&](int threads) {
    std::vector<ModelFit> fits;
    WithThreads(threads, [&] {
      fits = {
          Fit<spec::GradientBoosting>("n_estimators: 4 subsample: 0.8", tall),
          Fit<spec::GradientBoosting>("n_estimators: 3 objective: L1 colsample_bytree: 0.5", wide),
          Fit<spec::GradientBoosting>("n_estimators: 3 colsample_bytree: 0.5", many),
          Fit<spec::RandomForest>("n_estimators: 4", tall)};
    });
    return fits;
  };
  const std::vector<ModelFit> alone = fit_all(1);
  for (const int threads : {2, 5}) {
    const std::vector<ModelFit> together = fit_all(threads);
    for (size_t i = 0; i < alone.size(); ++i) ExpectSame(alone[i], together[i]);
  }
}

TEST(Machines, GiveTheSameBoostedModelAtAnyVectorWidth) {
  const Problem problem = RandomProblem({.rows = 1003, .classes = 3, .gaps = 0.1});
  const auto fit = [&] {
    return Fit<spec::GradientBoosting>("n_estimators: 10 reg_alpha: 0.1", problem);
  };
  const ModelFit widest = fit();
  ForEachVectorTarget([&] { ExpectSame(fit(), widest); });
}

}  // namespace
}  // namespace tabserve::testing
