#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tabserve/base/random.h"
#include "tests/cli/workbench.h"

namespace tabserve::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Searching : public Workbench {
 protected:
  const std::string base_ = PipelineFor("logistic_regression: {}") + "scoring: [log_loss, f1]\n";
  const std::string grids_ = base_ + R"(search:
  space:
    - {model__C: [0.01, 0.1, 1], model__class_weight: [null, balanced], prep__num__simple_imputer__strategy: [mean, median]}
    - {model__C: 1, prep__num__standard_scaler: [passthrough, min_max_scaler]}
)";

  size_t JournalBytes() const {
    size_t bytes = 0;
    std::error_code absent;
    for (const auto& entry : fs::recursive_directory_iterator(models() + "/.searches", absent)) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }
};

TEST_F(Searching, EachCandidateScoresAsItWouldAlone) {
  const Json searched = Train(grids_);
  auto results = ColumnsOf(FileOf(searched, "search.csv"));
  ASSERT_EQ(results["rank"].size(), 14);
  for (size_t row = 0; row < 14; ++row) {
    Arguments overrides;
    for (const auto& [path, values] : results) {
      if (path.find("__") != std::string::npos && !values[row].empty())
        overrides.insert(overrides.end(), {"--set", path + "=" + values[row]});
    }
    const Json alone = Train(base_, overrides);
    EXPECT_NEAR(std::stod(results["mean_log_loss"][row]), alone["cv"]["log_loss"]["mean"], 1e-7);
    EXPECT_GE(std::stod(results["mean_log_loss"][row]), searched["cv"]["log_loss"]["mean"]);
    if (results["rank"][row] == "1") {
      EXPECT_EQ(alone["test"], searched["test"]);
    }
  }
}

TEST_F(Searching, ACandidateThatFailsIsReportedAndCannotWin) {
  const Json metadata = Train(base_ +
                              "search: {space: [{prep__num__simple_imputer: passthrough}, {model: "
                              "ridge}, {model__C: 0.5}]}");
  EXPECT_EQ(metadata["best_params"], (Json{{"model__C", 0.5}}));
  EXPECT_THAT(metadata["warnings"].dump(), HasSubstr("2 of 3 candidates failed"));
  EXPECT_THAT(FileOf(metadata, "search.csv"),
              AllOf(HasSubstr("cannot take missing values"), HasSubstr("gives no probabilities")));
}

TEST_F(Searching, RefusesASpaceThatCannotBeSearched) {
  EXPECT_THAT(Refusal(base_ + "search: {space: {model__c_: [1]}}"),
              AllOf(HasSubstr("model__c_"), HasSubstr("line 10")));
  EXPECT_THAT(Refusal(base_ + "search: {space: {model__C: [1, -1]}}"), HasSubstr("above 0"));
  EXPECT_THAT(Refusal(base_ + "search: {space: {model__C: {uniform: [1, 2]}}}"),
              HasSubstr("random or bayes"));
  EXPECT_THAT(Refusal(grids_, {"--set", "search.max_candidates=10"}), HasSubstr("14 candidates"));
  EXPECT_THAT(Refusal(grids_ + "cv: {kind: none}"), HasSubstr("cross-validation"));
  EXPECT_THAT(Refusal(base_ + "search: {space: {model: [ridge], model__alpha: [1, 2]}}"),
              HasSubstr("all 2 candidates fail"));
  EXPECT_FALSE(fs::exists(models() + "/.searches"));
}

TEST_F(Searching, ShardsMergeIntoWhatASingleRunGives) {
  for (const std::string& spec : {grids_, base_ + "search: {method: random, n_iter: 60, space: "
                                                  "{model__C: {loguniform: [0.001, 100]}}}"}) {
    const Json single = Train(spec);
    for (const char* shard : {"0/3", "1/3"})
      Output(ArgumentsFor("train", spec, {"--shard", shard}));
    EXPECT_THAT(RunTabserve(ArgumentsFor("merge", spec)).err, HasSubstr("no result yet"));
    Output(ArgumentsFor("train", spec, {"--shard", "2/3"}));
    const Json merged = Json::parse(Output(ArgumentsFor("merge", spec, {"--json"})));
    EXPECT_EQ(merged["sha256"], single["sha256"]);
    EXPECT_EQ(FileOf(merged, "search.csv"), FileOf(single, "search.csv"));
    EXPECT_EQ(JournalBytes(), 0);
  }
}

TEST_F(Searching, AMergeCanWaitForItsShards) {
  Output(ArgumentsFor("train", grids_, {"--shard", "0/2"}));
  EXPECT_THAT(RunTabserve(ArgumentsFor("merge", grids_, {"--wait", "1"})).err,
              HasSubstr("no result yet"));

  const Arguments last_shard = ArgumentsFor("train", grids_, {"--shard", "1/2"});
  Arguments command = ArgumentsFor("merge", grids_, {"--wait", "60", "--json"});
  command.insert(command.begin(), ProgramPath("tabserve"));
  Process merge(command);
  Output(last_shard);
  const Outcome merged = merge.Wait();
  ASSERT_EQ(merged.exit_status, 0) << merged.err;
  EXPECT_EQ(Json::parse(merged.out)["sha256"], Train(grids_)["sha256"]);
}

TEST_F(Searching, AKilledSearchResumesToTheSameResult) {
  WriteData(MakeTable(4000));
  const std::string spec =
      base_ + "search: {method: bayes, n_iter: 100, space: {model__C: {loguniform: [0.001, 100]}}}";
  Arguments command = ArgumentsFor("train", spec, {"--threads", "1"});
  command.insert(command.begin(), ProgramPath("tabserve"));
  Process first(command);
  while (JournalBytes() < 500 && !first.HasEnded()) std::this_thread::yield();
  first.Signal(SIGKILL);
  ASSERT_EQ(first.Wait().exit_status, 128 + SIGKILL);

  const Outcome resumed = RunTabserve(ArgumentsFor("train", spec, {"--json"}));
  EXPECT_THAT(resumed.err, HasSubstr("resuming"));
  EXPECT_EQ(FileOf(Json::parse(resumed.out), "search.csv"), FileOf(Train(spec), "search.csv"));
}

TEST_F(Searching, ATimeBudgetStopsStartingCandidates) {
  const Json metadata = Train(grids_, {"--set", "search.time_budget_seconds=1e-9"});
  EXPECT_EQ(metadata["candidates"], 1);
  EXPECT_THAT(metadata["notes"].dump(), HasSubstr("13 candidates untried"));
}

TEST_F(Searching, LeaveOneOutIsScoredOnThePooledPredictions) {
  WriteData(MakeTable(60));
  const Json metadata = Train(base_ + "cv: {kind: leave_one_out}", {"--set", "scoring=[roc_auc]"});
  EXPECT_EQ(metadata["folds"], 48);
  EXPECT_EQ(metadata["cv"]["roc_auc"]["folds"].size(), 1);
  EXPECT_EQ(metadata["cv"]["roc_auc"]["baseline"], 0.5);
  EXPECT_GT(metadata["cv"]["roc_auc"]["mean"], 0.6);
}

TEST_F(Searching, EveryKindOfSplitCanBeTheOuterLoop) {
  WriteData(MakeTable(60));
  const std::string spec =
      "drop: [id, city, shop]\npipeline: [drop_missing_rows, logistic_regression]\ncv: {n_splits: "
      "2}\nscoring: accuracy\n";
  for (const char* kind : {"kfold", "leave_one_out", "time_series_split"}) {
    const Json metadata = Train(absl::StrCat(spec, "nested_cv: {n_splits: 2, kind: ", kind, "}"));
    EXPECT_GT(metadata["nested_cv"]["accuracy"]["mean"], 0.4) << kind;
  }
}

TEST_F(Searching, APipelineThatRefusesRowsIsComparedOnTheRowsThatItAnswers) {
  // Rows with a gap have wild targets, and x says nothing of the others.
  std::string table = "x,y\n";
  for (int row = 0; row < 200; ++row) {
    absl::StrAppend(&table, row % 2 == 0 ? absl::StrCat(row % 13) : "NA", ",",
                    (row % 7 - 3) * (row % 2 == 0 ? 1 : 50), "\n");
  }
  WriteData(table);
  const Json metadata = Train(
      "task: regression\npipeline: [{name: gaps, simple_imputer: {}}, ridge]\nsearch: {space: "
      "{gaps: [simple_imputer, drop_missing_rows]}}");
  EXPECT_LT(metadata["cv"]["rmse"]["baseline"], 5);
  EXPECT_THAT(metadata["warnings"].dump(), HasSubstr("answering easier rows"));
}

TEST_F(Searching, NestedValidationTakesBackWhatASearchFlatters) {
  // Picking the best of 100 columns of noise looks good on the folds that picked it. One table's
  // nested score is noisy too, so this takes the mean over several.
  constexpr int kTables = 8;
  std::string header, choices;
  for (int column = 0; column < 100; ++column) {
    absl::StrAppend(&header, "n", column, ",");
    absl::StrAppend(&choices, "[n", column, "],");
  }
  const std::string spec =
      R"(pipeline: [{name: pick, column_transformer: [{name: one, columns: n0}]}, logistic_regression]
holdout: {fraction: 0}
nested_cv: {n_splits: 3}
search: {space: {pick__one__columns: [)" +
      choices + "]}}";
  Random random(1);
  double flattering = 0, nested = 0;
  for (int repeat = 0; repeat < kTables; ++repeat) {
    std::string table = header + "y\n";
    for (int row = 0; row < 120; ++row) {
      for (int column = 0; column < 100; ++column) absl::StrAppend(&table, random.Below(1000), ",");
      absl::StrAppend(&table, row % 2, "\n");
    }
    WriteData(table);
    const Json metadata = Train(spec);
    flattering += metadata["cv"]["roc_auc"]["mean"].get<double>() / kTables;
    nested += metadata["nested_cv"]["roc_auc"]["mean"].get<double>() / kTables;
  }
  EXPECT_GT(flattering, 0.6);
  EXPECT_NEAR(nested, 0.5, 0.05);
}

TEST_F(Searching, CurvesFollowTheRowsAndASetting) {
  const Json curves = Train(
      base_ + "curves: {learning: true, validation: {model__C: [0.0001, 1, 100000]}}")["curves"];
  ASSERT_EQ(curves.size(), 2);
  EXPECT_EQ(curves[0]["points"].front()["at"], "19");
  EXPECT_EQ(curves[0]["points"].back()["at"], "192");
  EXPECT_GT(curves[0]["points"].front()["validation"], curves[0]["points"].back()["validation"]);
  EXPECT_GT(curves[1]["points"][0]["training"], curves[1]["points"][2]["training"]);
  EXPECT_THAT(curves[1]["reading"].get<std::string>(), HasSubstr("best at"));
  EXPECT_THAT(Refusal(base_ + "curves: {validation: {model__D: [1]}}"), HasSubstr("model__D"));
}

}  // namespace
}  // namespace tabserve::testing
