#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/cli/workbench.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class UsingAModel : public Workbench {
 protected:
  const std::string logistic_ = PipelineFor("logistic_regression: {}");
  const std::string model_ = models() + "/m";

  Outcome Predict(const std::string& table) const {
    return RunTabserve({"predict", model_, "-"}, table);
  }
};

TEST_F(UsingAModel, PredictGivesTheHoldoutTheAnswersThatTrainingDid) {
  auto held_out = ColumnsOf(FileOf(Train(logistic_), "holdout.csv"));
  const std::string output = Output({"predict", model_, data(), "--keep", "id"});
  EXPECT_THAT(output, StartsWith("id,prediction,probability_no,probability_yes\nr0,"));
  auto all = ColumnsOf(output);
  ASSERT_EQ(held_out["row"].size(), 60);
  for (size_t i = 0; i < 60; ++i)
    EXPECT_EQ(all["probability_yes"][std::stoul(held_out["row"][i])],
              held_out["probability_yes"][i]);
}

TEST_F(UsingAModel, ALongFileKeepsItsOrderOnAnyNumberOfThreads) {
  Train(logistic_);
  WriteData(MakeTable(60'000, 2));
  const std::string output = Output({"predict", model_, data(), "--keep", "id", "--threads", "4"});
  EXPECT_TRUE(output == Output({"predict", model_, data(), "--keep", "id", "--threads", "1"}));
  EXPECT_EQ(ColumnsOf(output)["id"].back(), "r59999");
  EXPECT_THAT(Predict(Contents(data()) + "r,1,oops,Lima,s,0,1,no\n").err,
              AllOf(HasSubstr("line 60002"), HasSubstr("'x2'")));
}

TEST_F(UsingAModel, FilesAreHeldToTheContract) {
  Train(logistic_);
  const Outcome plain = Predict("x1,x2,city\n1,,Oslo\n");
  EXPECT_EQ(Predict("CITY;x2;x1;y\n oslo ;NA;1;no\n").out, plain.out);
  EXPECT_THAT(plain.err, HasSubstr("'x2' has 1 missing value"));
  EXPECT_THAT(Predict("x1,x2,city\n1,1,Oslo\n99,1,Atlantis\n").err,
              AllOf(HasSubstr("'city' has 1 unknown value (first on line 3)"),
                    HasSubstr("'x1' has 1 out-of-range")));
  EXPECT_EQ(Predict("x1,x2,city\n").out, "prediction,probability_no,probability_yes\n");
  for (const auto& [table, cause] : {std::pair("x1,x2,citty\n1,1,Oslo\n", "'city'"),
                                     {"x1,x2,city,more\n1,1,Oslo,1\n", "'more'"}}) {
    const Outcome refused = Predict(table);
    EXPECT_EQ(refused.exit_status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr(cause));
  }
}

TEST_F(UsingAModel, AnUnknownCategoryIsRefusedWhereTheSpecSaysSo) {
  Train(logistic_, {"--set", "prep__cat__one_hot_encoder__handle_unknown=error"});
  EXPECT_THAT(Predict("x1,x2,city\n1,1,Atlantis\n").err,
              AllOf(HasSubstr("line 2"), HasSubstr("'Atlantis'")));
}

TEST_F(UsingAModel, TransformNamesTheFeatures) {
  Train(logistic_);
  EXPECT_THAT(Output({"transform", model_, "-"}, "x1,x2,city\n1,,Oslo\n"),
              AllOf(StartsWith("num__x1,num__x2,cat__city_Lima,cat__city_Oslo,cat__city_Pune\n"),
                    ::testing::EndsWith(",0,1,0\n")));
}

TEST_F(UsingAModel, EvaluateGivesTheScoresThatTheHoldoutGot) {
  const std::string other = folder_.Write("other.csv", MakeTable(100, 2));
  const Json metadata = Train(logistic_ + "holdout: {path: other.csv}\nweight: w\nthreshold: 0.3");
  const Json evaluated = Json::parse(Output({"evaluate", model_, other, "--json"}));
  EXPECT_EQ(evaluated["test"], metadata["test"]);
  EXPECT_EQ(evaluated["confusion_matrix"], metadata["confusion_matrix"]);
  EXPECT_THAT(RunTabserve({"evaluate", model_, "-"}, "x1,x2,city,w,y\n1,1,Oslo,1,maybe\n").err,
              AllOf(HasSubstr("line 2"), HasSubstr("'maybe'")));
}

TEST_F(UsingAModel, EvaluateResamplesWholeGroups) {
  Train(logistic_ + "group_by: shop");
  const auto evaluate = [&](const std::string& header, const std::string& shop) {
    std::string table = header;
    for (int row = 0; row < 20; ++row)
      absl::StrAppend(&table, row % 5, ",1,Oslo,", row % 2 == 0 ? "no" : "yes", shop, "\n");
    return Json::parse(Output({"evaluate", model_, "-", "--json"}, table))["test_intervals"];
  };
  EXPECT_FALSE(evaluate("x1,x2,city,y\n", "").empty());
  // A single group says nothing of how groups differ.
  EXPECT_TRUE(evaluate("x1,x2,city,y,shop\n", ",s1").empty());
}

TEST_F(UsingAModel, ARowIsPositiveAtOrAboveTheThreshold) {
  for (const std::string positive : {"yes", "no"}) {
    const Json metadata =
        Train(logistic_ + "threshold: {min_recall: 0.95}\npositive_class: " + positive);
    EXPECT_THAT(metadata["classes"], ElementsAre("no", "yes"));
    EXPECT_LT(metadata["threshold"], 0.45);
    EXPECT_GT(metadata["test"]["recall"], 0.85);
    auto answers = ColumnsOf(Output({"predict", metadata["path"], data()}));
    for (size_t row = 0; row < 300; ++row) {
      EXPECT_EQ(answers["prediction"][row] == positive,
                std::stod(answers["probability_" + positive][row]) >= metadata["threshold"]);
    }
  }
}

TEST_F(UsingAModel, CalibrationRepairsATimidModel) {
  WriteData(MakeTable(2000));
  const std::string timid = PipelineFor("logistic_regression: {C: 0.0001}");
  const double before = Train(timid)["test"]["brier_score"];
  for (const char* method : {"sigmoid", "isotonic"}) {
    EXPECT_LT(
        Train(absl::StrCat(timid, "calibration: {method: ", method, "}"))["test"]["brier_score"],
        0.8 * before)
        << method;
  }
}

TEST_F(UsingAModel, InspectShowsLearnedValuesAndVerifyCatchesDamage) {
  const Json metadata = Train(logistic_);
  EXPECT_THAT(Output({"inspect", model_}),
              AllOf(HasSubstr("'Lima', 'Oslo' and 'Pune'"), HasSubstr("coefficients"),
                    HasSubstr("cat__city_Oslo")));
  EXPECT_THAT(Output({"verify", model_ + "/1"}), HasSubstr(metadata["sha256"].get<std::string>()));
  std::string bytes = FileOf(metadata, "model.tabserve");
  bytes[bytes.size() / 2] ^= 1;
  const Outcome damaged = RunTabserve({"verify", folder_.Write("damaged.tabserve", bytes)});
  EXPECT_EQ(damaged.exit_status, 2);
  EXPECT_THAT(damaged.err, HasSubstr("damaged.tabserve"));
}

TEST(CommandLine, MisuseIsTheUsersFault) {
  for (const Arguments& arguments :
       {Arguments{}, {"trian"}, {"train"}, {"train", "a.csv"}, {"verify", "absent"}}) {
    EXPECT_EQ(RunTabserve(arguments).exit_status, 2);
  }
  EXPECT_THAT(Output({"train", "--help"}), HasSubstr("Example:"));
}

}  // namespace
}  // namespace tabserve::testing
