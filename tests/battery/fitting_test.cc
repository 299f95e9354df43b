#include <algorithm>

#include "gmock/gmock.h"

#include "tests/battery/subject.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

TEST_P(Every, FitsTheSameAtAnyThreadCount) {
  // Enough for several blocks.
  const Sheet rows = subject_.TrainingRows(2500);
  EXPECT_TRUE(FittedBytes(subject_.Train(rows, {"--threads", "1"})) ==
              FittedBytes(subject_.Train(rows, {"--threads", "5"})));
}

TEST_P(Every, LearnsNothingFromHeldOutRows) {
  const std::vector<std::string> flags = {"--set", "holdout.fraction=0.3"};
  Sheet rows = subject_.TrainingRows();
  const std::string version = subject_.Train(rows, flags);
  const Sheet held_out = FromCsv(Contents(version + "/holdout.csv"));
  ASSERT_GT(held_out.at("row").size(), 20);

  const Sheet others = WithSurprises(MakeSheet(GetParam(), 150, 3));
  for (auto& [name, cells] : rows) {
    // The classes decide which rows are held out.
    if (name == "y" && GetParam().target != Target::kNumber) continue;
    for (const std::string& row : held_out.at("row")) {
      cells.at(std::stoi(row)) = others.at(name).at(std::stoi(row));
    }
  }
  const std::string changed = subject_.Train(rows, flags);
  EXPECT_TRUE(FittedBytes(changed) == FittedBytes(version));
  EXPECT_NE(FromCsv(Contents(changed + "/holdout.csv")), held_out);
}

TEST_P(Every, CanBeSearched) {
  const std::string score = GetParam().target == Target::kNumber ? "rmse" : "roc_auc_ovr";
  const std::string version = subject_.Train(
      subject_.TrainingRows(), {"--set", "search={space: {subject__" + GetParam().searched + "}}",
                                "--set", "cv={n_splits: 2}", "--set", "scoring=[" + score + "]"});
  EXPECT_THAT(Contents(version + "/metadata.json"),
              ContainsRegex("best_params\": *[{][ \n]*\"subject__"));
}

TEST_P(Every, TakesGapsOrRefusesThemBeforeFitting) {
  const Sheet rows = WithGaps(subject_.TrainingRows());
  if (GetParam().gaps == Gaps::kRefused) {
    const Outcome outcome = subject_.TryToTrain(rows, {"--dry-run"});
    EXPECT_EQ(outcome.exit_status, 2);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("'subject'"), ContainsRegex("'(num__)?a'"), HasSubstr("imputer")));
    return;
  }
  // A gap at serving time is handled even if training saw none.
  const Outcome outcome = subject_.Predict(subject_.Train(MakeSheet(GetParam(), 150, 1)), rows);
  EXPECT_EQ(outcome.exit_status, GetParam().gaps == Gaps::kTaken ? 0 : 2) << outcome.err;
}

TEST_P(Every, TakesConstantAndEmptyColumns) {
  Sheet rows = subject_.TrainingRows();
  std::ranges::fill(rows["count"], "0.1");
  std::ranges::fill(rows["city"], "Oslo");
  if (GetParam().gaps == Gaps::kTaken) rows["empty"].resize(rows["y"].size());
  Sheet later = subject_.LaterRows();
  if (rows.contains("empty")) later["empty"].assign(later["y"].size(), "7");

  const Outcome outcome = subject_.Predict(subject_.Train(rows), later);
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  EXPECT_EQ(FromCsv(outcome.out).at("prediction").size(), later["y"].size());
}

// With so little to go on a step may refuse, but only by blaming the input.
void ExpectAModelOrARefusal(const Outcome& outcome) {
  if (outcome.exit_status == 0) return;
  EXPECT_EQ(outcome.exit_status, 2) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("'subject'"));
}

TEST_P(Every, SurvivesTablesWithNothingToLearn) {
  const Sheet whole = MakeSheet(GetParam(), 40, 1);
  Sheet same_features = whole;
  Sheet one_target = whole;
  Sheet two_rows = whole;
  Sheet no_rows = whole;
  for (const auto& [name, cells] : whole) {
    std::ranges::fill((name == "y" ? one_target : same_features)[name], cells[0]);
    two_rows[name].resize(2);
    no_rows[name].clear();
  }
  two_rows["y"] = {"0", "1"};
  ExpectAModelOrARefusal(subject_.TryToTrain(same_features));
  ExpectAModelOrARefusal(subject_.TryToTrain(two_rows));

  const Outcome of_one_target = subject_.TryToTrain(one_target);
  if (GetParam().target != Target::kNumber || of_one_target.exit_status != 0) {
    EXPECT_EQ(of_one_target.exit_status, 2);
    EXPECT_THAT(of_one_target.err, HasSubstr("'y'"));
  }
  const Outcome of_no_rows = subject_.TryToTrain(no_rows);
  EXPECT_EQ(of_no_rows.exit_status, 2);
  EXPECT_THAT(of_no_rows.err, HasSubstr("row"));
}

}  // namespace
}  // namespace tabserve::testing
