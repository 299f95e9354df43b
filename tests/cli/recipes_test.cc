// The specs in examples/recipes, on the real tables. Each test checks the lesson that
// docs/recipes.md draws.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tabserve/base/random.h"
#include "tests/cli/workbench.h"
#include "tests/support/server.h"

namespace tabserve::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Gt;
using ::testing::SizeIs;

class Recipe : public Workbench {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED_DATA(); }

  Json Cook(const std::string& recipe, const std::string& table,
            const std::string& setting = "") const {
    Arguments arguments = {"train",    SourcePath("examples/recipes/" + recipe + ".yaml"),
                           "--data",   SharedData(table),
                           "--models", models(),
                           "--json"};
    if (!setting.empty()) arguments.insert(arguments.end(), {"--set", setting});
    return Json::parse(Output(arguments));
  }

  // Each candidate's mean of a score. It throws on a candidate that failed.
  static std::vector<double> Means(const Json& metadata, const std::string& score) {
    std::string table = FileOf(metadata, "search.csv");
    // Quoted params hold commas.
    bool is_quoted = false;
    std::erase_if(table, [&](char c) { return (is_quoted ^= c == '"') && c == ','; });
    std::vector<double> means;
    auto columns = ColumnsOf(table);
    for (const std::string& mean : columns["mean_" + score]) means.push_back(std::stod(mean));
    return means;
  }
};

TEST_F(Recipe, PenguinsAreToldApartHoweverGapsAreHandled) {
  EXPECT_THAT(Means(Cook("penguins_gaps", "penguins.csv"), "f1_macro"),
              AllOf(SizeIs(3), Each(Gt(0.95))));
}

TEST_F(Recipe, TitanicIsServedFromRawColumns) {
  const Json metadata = Cook("titanic", "titanic.csv");
  EXPECT_GT(metadata["cv"]["roc_auc"]["mean"], 0.85);
  const std::string rows =
      "Name,Pclass,Sex,Age,SibSp,Parch,Fare,Embarked\n\"Roe, Mrs. "
      "Ann\",1,female,30,1,0,80,C\n\"Roe, Mr. Al\",3,male,,0,0,8,S\n";
  const Server server(models());
  const Outcome served = Process({ProgramPath("tabserve-client"), "--server", server.address(),
                                  "predict", "titanic", "-"},
                                 rows)
                             .Wait();
  EXPECT_EQ(served.out, Output({"predict", metadata["path"], "-"}, rows));
  EXPECT_THAT(ColumnsOf(served.out)["prediction"], ::testing::ElementsAre("1", "0"));
}

TEST_F(Recipe, MushroomsNeedNoEncoding) {
  EXPECT_THAT(Means(Cook("mushrooms", "mushrooms.csv"), "accuracy"),
              AllOf(SizeIs(2), Each(Gt(0.999))));
}

TEST_F(Recipe, EarlierGradesGiveTheFinalOneAway) {
  EXPECT_LT(Cook("student_grades", "student_mat.csv")["cv"]["r2"]["mean"], 0.4);
  EXPECT_GT(Cook("student_grades", "student_mat.csv", "drop=[]")["cv"]["r2"]["mean"], 0.75);
}

TEST_F(Recipe, FraudIsFoundBetterByAForestAndMoreOftenAtALowerThreshold) {
  const Json plain = Cook("card_fraud", "creditcard_sample.csv");
  const std::vector<double> precisions = Means(plain, "average_precision");
  ASSERT_THAT(precisions, SizeIs(5));
  EXPECT_EQ(std::ranges::min_element(precisions), precisions.begin());
  const std::vector<double> before = Means(plain, "recall");
  const std::vector<double> after =
      Means(Cook("card_fraud", "creditcard_sample.csv", "threshold=0.3"), "recall");
  EXPECT_THAT(after, ::testing::Pointwise(::testing::Ge(), before));
  EXPECT_NE(after, before);
}

TEST_F(Recipe, ChurnThresholdsHoldTheirPrecisionOnUnseenRows) {
  const Json metadata = Cook("telco_churn", "telco_churn.csv");
  EXPECT_THAT(Means(metadata, "precision"),
              AllOf(SizeIs(3), Each(::testing::DoubleNear(0.6, 0.03))));
  EXPECT_GT(metadata["test"]["recall"], 0.55);
}

TEST_F(Recipe, AdultGainsFromMoreRows) {
  const Json metadata = Cook("adult", "adult.csv");
  EXPECT_EQ(metadata["candidates"], 27);
  EXPECT_GT(metadata["test"]["roc_auc"], 0.92);
  const Json& points = metadata["curves"][0]["points"];
  EXPECT_GT(points.back()["validation"], points.front()["validation"].get<double>() + 0.01);
}

TEST_F(Recipe, AShuffledSplitFlattersBikeHours) {
  const double by_time = Cook("bike_hours", "bike_hour.csv")["test"]["rmse"];
  EXPECT_LT(Cook("bike_hours", "bike_hour.csv", "order_by=null")["test"]["rmse"], 0.75 * by_time);
}

TEST_F(Recipe, AShuffledSplitFlattersParkinsons) {
  EXPECT_LT(Cook("parkinsons", "parkinsons_updrs.csv")["cv"]["r2"]["mean"], 0.2);
  EXPECT_GT(Cook("parkinsons", "parkinsons_updrs.csv", "group_by=null")["cv"]["r2"]["mean"], 0.9);
}

TEST_F(Recipe, BreastCancerSearchesTwoModelsInsideAnOuterLoop) {
  const Json metadata = Cook("breast_cancer_nested", "breast_cancer.csv");
  EXPECT_THAT(Means(metadata, "roc_auc"), SizeIs(15));
  EXPECT_GT(metadata["nested_cv"]["roc_auc"]["mean"], 0.98);
}

TEST_F(Recipe, DiabetesSearchesThePreparationToo) {
  const Json metadata = Cook("diabetes_polynomial", "diabetes.csv");
  EXPECT_THAT(Means(metadata, "rmse"), SizeIs(36));
  EXPECT_GT(metadata["cv"]["r2"]["mean"], 0.4);
}

TEST_F(Workbench, SelectingAmongFiveThousandColumnsOfNoiseFindsNothing) {
  Random random(1);
  std::string table;
  for (int row = -1; row < 300; ++row) {
    for (int column = 0; column < 5000; ++column) {
      absl::StrAppend(&table, row < 0 ? "n" : "", row < 0 ? column : random.Below(1000), ",");
    }
    table += row < 0 ? "y\n" : row % 2 == 0 ? "0\n" : "1\n";
  }
  WriteData(table);
  const Json metadata = Train(
      "pipeline: [{select_k_best: {k: 20}}, standard_scaler, logistic_regression]\nholdout: "
      "{fraction: 0}");
  EXPECT_GT(metadata["training_score"], 0.8);
  EXPECT_NEAR(metadata["cv"]["roc_auc"]["mean"], 0.5, 0.1);
}

}  // namespace
}  // namespace tabserve::testing
