#include <cmath>
#include <functional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "tabserve/base/random.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/spec/steps.h"
#include "tabserve/train/training/training.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class DefaultPipeline : public ::testing::Test {
 protected:
  // The target is y. `line` writes a row, given its number.
  void Write(const std::string& header, int rows, const std::function<std::string(int)>& line) {
    std::string text = header + "\n";
    for (int row = 0; row < rows; ++row) absl::StrAppend(&text, line(row), "\n");
    folder_.Write("data.csv", text);
  }

  void WriteCurve(int rows) {
    Write("x,day,y", rows, [&](int row) {
      const double x = random_.Normal();
      return absl::StrCat(x, ",", row / 3, ",", x * x + random_.Normal() / 10);
    });
  }

  absl::StatusOr<std::unique_ptr<Training>> Run(const std::string& more = "",
                                                std::vector<std::string> overrides = {}) {
    ASSIGN_OR_RETURN(spec::Spec spec, ParseSpec("name: m\ntarget: y\n" + more));
    spec.mutable_data()->set_path(folder_ / "data.csv");
    ASSIGN_OR_RETURN(auto training,
                     Prepare({std::move(spec), std::move(overrides), folder_ / "models"}));
    RETURN_IF_ERROR(Train(*training, {}));
    return training;
  }

  static const spec::Step& ModelOf(const Training& training) {
    return *training.searched.winner().candidate->stages.back().step;
  }

  static std::vector<std::string> ColumnsOf(const Training& training) {
    std::vector<std::string> names;
    for (const int position : training.pipeline.inputs->columns) {
      names.push_back(training.problem.table.columns[position].name);
    }
    return names;
  }

  // The winner's mean over the folds.
  static double ScoreOf(const Training& training) {
    return Summarize(training.searched.winner().folds, 0).mean;
  }

  TempFolder folder_;
  Random random_{1};
};

TEST_F(DefaultPipeline, FitsTheModelThatAnOverrideNamesAndNoOther) {
  // A straight line, on which the linear model would win, with gaps and a category.
  Write("x,kind,y", 200, [&](int row) {
    const double x = random_.Normal();
    return absl::StrCat(row % 50 == 0 ? "" : absl::StrCat(x), row % 2 == 0 ? ",a," : ",b,", x);
  });
  for (const std::string model : {"decision_tree", "k_neighbors"}) {
    EXPECT_EQ(KindOf(ModelOf(*ValueOrThrow(Run("", {"model=" + model})))), model);
  }
  EXPECT_EQ(ModelOf(*ValueOrThrow(Run("", {"model=ridge", "model__alpha=7"}))).ridge().alpha(), 7);
}

TEST_F(DefaultPipeline, TakesTheModelThatSuitsTheTable) {
  WriteCurve(300);
  EXPECT_EQ(KindOf(ModelOf(*ValueOrThrow(Run()))), "gradient_boosting");

  Write("a,b,c,y", 300, [&](int row) {
    const double a = random_.Normal(), b = random_.Normal();
    return absl::StrCat(a, ",", b, ",", row % 2 == 0 ? "on" : "off", ",", a - 2 * b + row % 2);
  });
  const auto training = ValueOrThrow(Run());
  EXPECT_EQ(KindOf(ModelOf(*training)), "ridge");
  EXPECT_THAT(training->remarks.notes, Contains(HasSubstr("ridge or gradient_boosting")));
}

TEST_F(DefaultPipeline, LeavesOutIdsAndConstantsButNotMeasurements) {
  Write("row,name,OrderID,paid,income,same,empty,flag,shop,y", 200, [&](int row) {
    return absl::StrJoin(
        std::tuple(row + 1, absl::StrCat("n", row), random_.Below(1e9), random_.Below(1e9),
                   random_.Normal(), "k", "", row % 3 == 0 ? "set" : "",
                   absl::StrCat("s", row / 10), row % 2),
        ",");
  });
  const auto training = ValueOrThrow(Run("group_by: shop"));
  EXPECT_THAT(ColumnsOf(*training), ElementsAre("paid", "income", "flag"));
  EXPECT_THAT(training->remarks.notes,
              Contains(HasSubstr("Left out as ids: 'row', 'name' and 'OrderID'. To keep one")));
  EXPECT_THAT(training->remarks.notes, Contains("Left out as constant: 'same' and 'empty'."));
}

TEST_F(DefaultPipeline, KeepsCountersOfTimeAndThoseThatStartFarFromZero) {
  Write("year,step,depth,invoice_no,customer,n,y", 120, [&](int row) {
    return absl::StrJoin(
        std::tuple(1900 + row, row, 500 + row, 7000 + row, 9000 + row, row, random_.Normal()), ",");
  });
  EXPECT_THAT(ColumnsOf(*ValueOrThrow(Run())), ElementsAre("year", "step", "depth"));
}

TEST_F(DefaultPipeline, LearnsAnInteractionOfItsOnlyTwoColumns) {
  Write("a,b,y", 1000, [&](int) {
    const double a = random_.Normal(), b = random_.Normal();
    return absl::StrCat(a, ",", b, ",", a * b);
  });
  EXPECT_GT(ScoreOf(*ValueOrThrow(Run("scoring: [r2]"))), 0.8);
}

TEST_F(DefaultPipeline, ComparesBothModelsDespiteAClassOfOneRow) {
  Write("x,y", 100, [&](int row) {
    return absl::StrCat(row % 2 * 10 + random_.Normal(), ",k", row == 0 ? 9 : row % 2);
  });
  const auto training = ValueOrThrow(Run());
  ASSERT_EQ(training->searched.trials.size(), 2);
  for (const Trial& trial : training->searched.trials) EXPECT_OK(trial.failure());
  EXPECT_GT(ScoreOf(*training), 0.9);
  EXPECT_THAT(training->remarks.warnings,
              Contains(HasSubstr("class 'k9', so cross-validation tests only the other")));
  EXPECT_THAT(ValueOrThrow(Run("scoring: [roc_auc]"))->remarks.warnings,
              Contains(HasSubstr("class 'k9', so nothing is cross-validated")));
}

TEST_F(DefaultPipeline, WarnsThatALoneRowOfTwoClassesLeavesNothingToValidate) {
  Write("x,y", 60, [&](int row) { return absl::StrCat(random_.Normal(), row == 0 ? ",b" : ",a"); });
  EXPECT_THAT(ValueOrThrow(Run())->remarks.warnings,
              Contains(HasSubstr("class 'b', so nothing is cross-validated")));
}

TEST_F(DefaultPipeline, KeepsACounterThatIsTheOnlyColumnAndOtherwiseRefuses) {
  Write("x,y", 100, [](int row) { return absl::StrCat(row, ",", row * 1.5); });
  EXPECT_THAT(ColumnsOf(*ValueOrThrow(Run())), ElementsAre("x"));
  Write("name,y", 100, [](int row) { return absl::StrCat("n", row, ",", row * 1.5); });
  EXPECT_TRUE(FailsWith(Run(), "no column is left"));
}

TEST_F(DefaultPipeline, LetsBothModelsTellAMissingCategoryFromTheCommonestOne) {
  Write("c,y", 300, [](int row) {
    return row % 3 == 0 ? ",yes" : row % 10 == 1 ? "b,no" : "a,no";
  });
  const auto training = ValueOrThrow(Run("scoring: [accuracy]"));
  ASSERT_EQ(training->searched.trials.size(), 2);
  for (const Trial& trial : training->searched.trials) EXPECT_EQ(Summarize(trial.folds, 0).mean, 1);
}

TEST_F(DefaultPipeline, LearnsFromThePartsOfADate) {
  Write("when,y", 336, [](int row) {
    return absl::StrFormat("2024-%02d-%02d,%s", 1 + row / 28, 1 + row % 28,
                           row % 28 < 7 ? "early" : "late");
  });
  const auto training = ValueOrThrow(Run());
  for (const Trial& trial : training->searched.trials) EXPECT_OK(trial.failure());
  EXPECT_GT(ScoreOf(*training), 0.99);
}

TEST_F(DefaultPipeline, FitsItsValidationToTheTable) {
  WriteCurve(5200);
  EXPECT_EQ(ValueOrThrow(Run())->validation->folds().count, 1);
  EXPECT_EQ(ValueOrThrow(Run("order_by: day"))->validation->folds().kind,
            spec::Splitter::TIME_SERIES_SPLIT);
  EXPECT_EQ(ValueOrThrow(Run("cv: {n_splits: 2}"))->validation->folds().count, 2);

  Write("x,y", 60,
        [&](int row) { return absl::StrCat(random_.Normal(), row < 3 ? ",rare" : ",usual"); });
  EXPECT_EQ(ValueOrThrow(Run("holdout: {fraction: 0}"))->validation->folds().count, 3);
}

TEST_F(DefaultPipeline, IsIndifferentToTheScaleOfTheWeights) {
  Write("x,w,y", 300, [&](int) {
    const double x = random_.Normal();
    return absl::StrCat(x, ",1e-6,", std::abs(x) < 0.7);
  });
  EXPECT_GT(ScoreOf(*ValueOrThrow(Run("weight: w"))), 0.99);
}

TEST_F(DefaultPipeline, GivesWayToTheUsersSettings) {
  WriteCurve(200);
  EXPECT_EQ(
      ModelOf(*ValueOrThrow(Run("", {"model__num_leaves=3"}))).gradient_boosting().num_leaves(), 3);
  EXPECT_EQ(ValueOrThrow(Run("cv: {kind: none}"))->searched.trials.size(), 1);
  EXPECT_EQ(
      ValueOrThrow(Run("search: {space: {model__max_depth: [1, 2, 3]}}"))->searched.trials.size(),
      3);
}

}  // namespace
}  // namespace tabserve::testing
