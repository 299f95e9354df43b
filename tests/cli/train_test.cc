#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"

#include "tests/cli/workbench.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Training : public Workbench {
 protected:
  const std::string logistic_ = PipelineFor("logistic_regression: {}");

  static std::vector<std::string> ColumnNames(const Json& metadata) {
    std::vector<std::string> names;
    for (const Json& column : metadata["contract"]["columns"]) names.push_back(column["name"]);
    return names;
  }
};

TEST_F(Training, WritesNumberedVersionsWithTheDocumentedMetadata) {
  const Json first = Train(logistic_, {"--set", "data.version=2026-12"});
  for (const char* key : {"name", "version", "path", "sha256", "task", "classes", "positive_class",
                          "contract", "data", "spec", "build", "git_commit", "best_params", "cv",
                          "test", "confusion_matrix", "baseline", "warnings", "timings"}) {
    EXPECT_TRUE(first.contains(key)) << key;
  }
  EXPECT_EQ(first["version"], 1);
  EXPECT_EQ(first["positive_class"], "yes");
  EXPECT_EQ(first["data"]["rows"], 300);
  EXPECT_EQ(first["data"]["version"], "2026-12");
  EXPECT_EQ(first["cv"]["roc_auc"]["folds"].size(), 5);
  EXPECT_GT(first["test"]["roc_auc"], 0.7);
  EXPECT_EQ(first["baseline"]["roc_auc"], 0.5);
  EXPECT_THAT(ColumnNames(first), ElementsAre("x1", "x2", "city"));
  EXPECT_EQ(Json::parse(FileOf(first, "metadata.json")), first);
  EXPECT_THAT(Process({"sha256sum", first["path"], data()}).Wait().out,
              AllOf(HasSubstr(first["sha256"].get<std::string>()),
                    HasSubstr(first["data"]["sha256"].get<std::string>())));
  EXPECT_THAT(FileOf(first, "model.tabserve"), Not(HasSubstr(folder_.path())));

  const Json second = Train(logistic_);
  EXPECT_EQ(second["version"], 2);
  EXPECT_EQ(second["live"], false);
}

TEST_F(Training, TheSameSeedGivesTheSameBytesOnAnyNumberOfThreads) {
  const std::string spec =
      logistic_ + "search: {space: {model__C: [0.1, 1]}}\ncalibration: {method: isotonic}";
  const Json one = Train(spec, {"--threads", "1"});
  EXPECT_EQ(Train(spec, {"--threads", "5"})["sha256"], one["sha256"]);
  EXPECT_NE(Train(spec, {"--set", "seed=1"})["test"], one["test"]);
}

TEST_F(Training, NothingIsLearnedFromTheHoldout) {
  const std::string spec =
      logistic_ + "search: {space: {model__C: [0.1, 1]}}\nthreshold: {maximize: f1}";
  const Json before = Train(spec);
  std::vector<std::string> lines = absl::StrSplit(Contents(data()), '\n');
  const auto held_out = ColumnsOf(FileOf(before, "holdout.csv"));
  ASSERT_EQ(held_out.at("line").size(), 60);
  for (size_t i = 0; i < 60; ++i)
    lines[std::stoul(held_out.at("line")[i]) - 1] =
        "r,1000,,Atlantis,s,0,1," + held_out.at("actual")[i];
  WriteData(absl::StrJoin(lines, "\n"));

  const Json after = Train(spec);
  EXPECT_EQ(after["cv"], before["cv"]);
  EXPECT_NE(after["test"], before["test"]);
  const auto learned = [](const Json& metadata) {
    const Json inspection = Json::parse(Output({"inspect", metadata["path"], "--json"}));
    return Json{inspection["contract"], inspection["steps"], inspection["output"]};
  };
  EXPECT_EQ(learned(after), learned(before));
}

TEST_F(Training, AFoldScoresAsAFreshFitOnItsOwnRowsDoes) {
  const Json folded = Train(logistic_ +
                            "holdout: {fraction: 0}\nscoring: [log_loss]\ncv: {kind: kfold, "
                            "n_splits: 3, shuffle: false}");
  const std::vector<std::string> lines = absl::StrSplit(Contents(data()), '\n');
  WriteData(absl::StrJoin(lines.begin(), lines.begin() + 201, "\n"));
  folder_.Write("last.csv",
                lines[0] + "\n" + absl::StrJoin(lines.begin() + 201, lines.end(), "\n"));
  const Json fresh = Train(logistic_ + "holdout: {path: last.csv}");
  EXPECT_EQ(fresh["test"]["log_loss"], folded["cv"]["log_loss"]["folds"][2]);
  EXPECT_TRUE(Train(logistic_ + "holdout: {path: last.csv, fraction: 0}")["test"].empty());
}

TEST_F(Training, GroupsAndOrderGovernTheHoldoutAndAreNotFeatures) {
  const std::string pipeline = "drop: [id, x2, city]\npipeline: [logistic_regression]\n";
  auto table = ColumnsOf(Contents(data()));
  const Json grouped = Train(pipeline + "group_by: shop\nweight: w");
  EXPECT_THAT(ColumnNames(grouped), ElementsAre("x1", "day"));
  EXPECT_EQ(grouped["spec"]["cv"]["kind"], "group_kfold");
  std::set<std::string> shops;
  auto held_out = ColumnsOf(FileOf(grouped, "holdout.csv"));
  for (const std::string& row : held_out["row"]) shops.insert(table["shop"][std::stoul(row)]);
  EXPECT_EQ(std::ranges::count_if(table["shop"],
                                  [&](const std::string& shop) { return shops.contains(shop); }),
            held_out["row"].size());

  const Json ordered = Train(logistic_ + "order_by: day");
  EXPECT_EQ(ordered["spec"]["cv"]["kind"], "time_series_split");
  EXPECT_EQ(ColumnsOf(FileOf(ordered, "holdout.csv"))["row"].front(), "240");
  EXPECT_EQ(Train(logistic_ + "order_by: day\ncv: {gap: 30}")["data"]["training_rows"], 210);
  EXPECT_THAT(Refusal(logistic_ + "cv: {gap: 30}"), HasSubstr("no use for 'gap'"));
  EXPECT_THAT(Refusal(logistic_ + "order_by: day\ncv: {shuffle: true}"), HasSubstr("'shuffle'"));
}

TEST_F(Training, AWeightCountsAsThatManyCopiesOfTheRow) {
  const std::string spec =
      "drop: [id, x2, city, shop, day, w]\npipeline: [logistic_regression]\nholdout: {path: "
      "data.csv}\n";
  const Json weighted = Train(spec + "weight: w");
  std::string repeated;
  for (const absl::string_view line : absl::StrSplit(Contents(data()), '\n', absl::SkipEmpty())) {
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    for (int copy = cells[6] == "w" ? 1 : std::stoi(cells[6]); copy > 0; --copy)
      absl::StrAppend(&repeated, line, "\n");
  }
  WriteData(repeated);
  const Json copied = Train(spec);
  for (const auto& [name, score] : copied["test"].items())
    EXPECT_NEAR(weighted["test"][name], score, 1e-7) << name;
}

TEST_F(Training, ADryRunChecksEverythingAndWritesNothing) {
  EXPECT_THAT(Output(ArgumentsFor("train", logistic_, {"--dry-run"})),
              AllOf(HasSubstr("stratified_kfold"), HasSubstr("240 to train on")));
  EXPECT_FALSE(std::filesystem::exists(models()));
  EXPECT_THAT(Refusal("pipeline: [ridge]", {"--dry-run"}), HasSubstr("'id'"));
}

TEST_F(Training, InitPrintsASpecThatTrainsAsNoSpecDoes) {
  const std::string spec =
      folder_.Write("sub/init.yaml", Output({"init", data(), "--target", "y"}));
  const Json from_spec = Json::parse(Output({"train", spec, "--models", models(), "--json"}));
  const Json from_table = Json::parse(
      Output({"train", "-", "--target", "y", "--models", models(), "--json"}, Contents(data())));
  EXPECT_EQ(from_spec["test"], from_table["test"]);
  EXPECT_EQ(from_spec["cv"], from_table["cv"]);
}

TEST_F(Training, ARetrainCanBePinnedToTheLiveColumns) {
  const std::string spec =
      "contract: {same_as: live}\ndrop: [id, x2, city, shop]\npipeline: [logistic_regression]";
  const Json live = Train(spec);
  WriteData(absl::StrReplaceAll(Contents(data()),
                                {{"y\n", "y,z\n"}, {"no\n", "no,1\n"}, {"yes\n", "yes,2\n"}}));
  EXPECT_EQ(ColumnNames(Train(spec)), ColumnNames(live));
  WriteData(absl::StrReplaceAll(Contents(data()), {{"x1", "x3"}}));
  EXPECT_THAT(Refusal(spec), AllOf(HasSubstr("same_as"), HasSubstr("'x1'")));
}

TEST_F(Training, SaysWhatItMergedLeftOutAndFoundEmpty) {
  std::string table = "a,b,town,y\n";
  for (int row = 0; row < 40; ++row)
    absl::StrAppend(&table, row % 7, ",,",
                    row == 0       ? "paris"
                    : row % 2 == 0 ? "Paris"
                                   : "Rome",
                    ",", row == 5 ? "" : absl::StrCat(row % 3 % 2), "\n");
  WriteData(table);
  const Json metadata = Train(R"(holdout: {fraction: 0}
pipeline:
  - column_transformer: [{name: n, columns: [a, b], steps: simple_imputer}, {name: c, columns: town, steps: one_hot_encoder}]
  - logistic_regression)");
  EXPECT_THAT(metadata["notes"].dump(),
              AllOf(HasSubstr("'paris' as 'Paris'"), HasSubstr("1 row with no target"),
                    HasSubstr("empty in every training row: 'b'")));
  auto features = ColumnsOf(Output({"transform", metadata["path"], "-"}, "a,b,town\n3,7,PARIS\n"));
  EXPECT_THAT(features["n__a"], ElementsAre("3"));
  EXPECT_THAT(features["c__town_Paris"], ElementsAre("1"));
}

TEST_F(Training, RefusesAPipelineThatCannotWorkByStepColumnAndRemedy) {
  const std::string keep = "drop: [id, shop]\n";
  EXPECT_THAT(
      Refusal(keep + "pipeline: [simple_imputer, standard_scaler, ridge]",
              {"--set", "simple_imputer__strategy=constant"}),
      AllOf(HasSubstr("'standard_scaler'"), HasSubstr("'city'"), HasSubstr("one_hot_encoder")));
  EXPECT_THAT(Refusal("drop: [id, shop, city]\npipeline: [logistic_regression]"),
              AllOf(HasSubstr("'x2' has 30"), HasSubstr("line 5"), HasSubstr("imputer")));
  EXPECT_THAT(Refusal(keep + "pipeline: [simple_imputer]"), HasSubstr("must end with a model"));
  EXPECT_THAT(Refusal(keep + "pipeline: [ridge, standard_scaler]"), HasSubstr("last step"));
  EXPECT_THAT(Refusal(logistic_, {"--set", "prep__num__columns=[x1, y]"}),
              HasSubstr("no column 'y'"));
  EXPECT_THAT(Refusal(logistic_ + "drop: [citty]"), HasSubstr("Did you mean 'city'?"));
  EXPECT_THAT(Refusal(logistic_ + "positive_class: maybe"), HasSubstr("'no' and 'yes'"));
  EXPECT_THAT(Refusal(logistic_, {"--name", "../up"}), HasSubstr("../up"));
  EXPECT_THAT(Refusal(logistic_, {"--data", "absent.csv"}), HasSubstr("absent.csv"));
}

TEST_F(Training, RefusesClassesTooSmallForTheFolds) {
  const auto with_positives = [&](int rows, int positives) {
    std::string table = "x,y\n";
    for (int row = 0; row < rows; ++row)
      absl::StrAppend(&table, row, ",", row < rows - positives ? 0 : 1, "\n");
    WriteData(table);
  };
  const std::string spec =
      "pipeline: [logistic_regression]\nholdout: {fraction: 0}\nscoring: roc_auc\n";
  with_positives(9, 1);
  EXPECT_THAT(Refusal(spec + "cv: {n_splits: 3}"), HasSubstr("class '1' has 1 row"));
  with_positives(12, 2);
  EXPECT_THAT(Refusal(spec + "cv: {n_splits: 3}"), HasSubstr("class '1' has 2 rows"));
  EXPECT_THAT(Refusal(spec + "cv: {kind: kfold, n_splits: 3, shuffle: false}"),
              AllOf(HasSubstr("fold 1"), HasSubstr("roc_auc is undefined")));
  with_positives(12, 0);
  EXPECT_THAT(Refusal(spec), HasSubstr("nothing to learn"));
}

TEST_F(Training, CallersSendTheRawColumnsThatStepsTakeApart) {
  std::string table = "who,when,y\n";
  for (int row = 0; row < 56; ++row) {
    absl::StrAppend(&table, row % 2 == 0 ? "Dr. A" : "Ms. B", row, ",2024-02-", 10 + row % 14, ",",
                    row % 2 + 10 * (row % 14), "\n");
  }
  WriteData(table);
  const Json metadata = Train(R"(pipeline:
  - regex_extract: {column: who, pattern: '^(..)', output: title}
  - datetime_parts: {column: when, parts: [day]}
  - column_transformer: [{name: n, select: number}, {name: c, select: category, steps: one_hot_encoder}]
  - linear_regression)");
  EXPECT_THAT(ColumnNames(metadata), ElementsAre("who", "when"));
  EXPECT_NEAR(metadata["test"]["r2"], 1, 1e-9);
  EXPECT_GT(Train("drop: who\npipeline: [datetime_parts, linear_regression]")["test"]["r2"], 0.99);
}

TEST_F(Training, ATransformedTargetIsUndoneWhenPredicting) {
  std::string table = "x,y\n";
  for (int row = 0; row < 30; ++row) absl::StrAppend(&table, row, ",", (1 << row) - 1, "\n");
  WriteData(table);
  const Json metadata = Train("pipeline: [linear_regression]\ntarget_transform: log1p");
  EXPECT_NEAR(
      std::stod(ColumnsOf(Output({"predict", metadata["path"], "-"}, "x\n10\n"))["prediction"][0]),
      1023, 1e-6);
  EXPECT_NEAR(metadata["test"]["r2"], 1, 1e-9);
  EXPECT_THAT(Refusal("pipeline: [linear_regression]\ntarget_transform: log"),
              AllOf(HasSubstr("line 2"), HasSubstr("log1p")));
  EXPECT_THAT(RunTabserve({"predict", metadata["path"], "-"}, "x\n5000\n").err,
              HasSubstr("not a finite number"));
}

}  // namespace
}  // namespace tabserve::testing
