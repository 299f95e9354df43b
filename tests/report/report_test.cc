#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

#include "tabserve/report/html/plot.h"
#include "tabserve/report/profile/forms.h"
#include "tabserve/report/training/importance.h"
#include "tabserve/report/training/training_report.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/seal/seal.h"
#include "tests/report/helpers.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using ::absl::StrCat;
using ::testing::HasSubstr;
using ::testing::Not;

std::string ReportOf(const Training& training) {
  const TempFolder models;
  EXPECT_OK(Seal(training, {models.path()},
                 [&](const Json& metadata) { return TrainingReport(training, metadata); }));
  return Contents(models / "test/1/report.html");
}

void ExpectSound(const std::string& page, std::initializer_list<const char*> pieces) {
  for (const char* piece : pieces) EXPECT_NE(page.find(piece), std::string::npos) << piece;
  for (const char* piece : {"<script", "<img", "<link", "http:", "https:", "url(", "\"nan", " nan",
                            "Mnan", "Lnan", ">nan", "inf\""}) {
    EXPECT_EQ(page.find(piece), std::string::npos) << piece;
  }
}

// y = 3 strong + weak + noise.
std::string Regression(size_t rows) {
  return MakeCsv("idle,strong,weak,y", rows, [](int, Random& random) {
    const double strong = random.Normal(), weak = random.Normal();
    return StrCat("v", random.Below(3), ",", strong, ",", weak, ",",
                  3 * strong + weak + random.Normal());
  });
}

TEST(Report, ShowsEverythingOfASearchOverTwoClasses) {
  const auto training = TrainOnFile(SourcePath("examples/breast_cancer.csv"), R"(
target: diagnosis
threshold: 0.3
search: {space: {model__C: [0.00001, 0.0001, 0.001]}}
curves: {learning: true, validation: {model__C: [0.1, 1]}}
)",
                                    kLogistic);
  training->pipeline.model.training_loss = {0.6, 0.4, 0.3};
  ExpectSound(ReportOf(*training),
              {"Scores against the baseline", "edge of its grid", "Confusion matrix", "ROC curve",
               "Precision-recall curve", "Threshold curve", "in use: 0.3", "Calibration curve",
               "Permutation importance", "worst_perimeter", "Search results", "model__C: 0.001",
               "Loss by round", "Learning curve", training->curves[0].reading.c_str(),
               "Validation curve: model__C", training->problem.sha256.c_str(),
               "prefers-color-scheme: dark"});
}

TEST(Report, NamesTheWorstRowByItsLine) {
  const TempFolder folder;
  const std::string held_out =
      folder.Write("test.csv", "idle,strong,weak,y\nv0,0,0,0\nv0,0,0,999\nv1,1,0,3\n");
  const std::string page = ReportOf(
      *TrainOnText(Regression(100), StrCat("target: y\nholdout: {path: ", held_out, "}"), kRidge));
  ExpectSound(page, {"Predicted against actual", "Residuals",
                     "residual</th></tr>\n<tr><td class=\"text\">line 3 of the holdout&apos;s "
                     "file</td><td>999</td>"});
}

TEST(Report, ShowsWhatItCanWithNothingHeldOut) {
  const std::string yaml = "target: y\nholdout: {fraction: 0}";
  const std::string page = ReportOf(*TrainOnText(Regression(100), yaml, kRidge));
  ExpectSound(page, {"rmse, cross-validated", "Score by fold", "needs a holdout", "num__strong"});
  EXPECT_THAT(page, Not(HasSubstr("Residuals")));
  ExpectSound(ReportOf(*TrainOnText(Regression(100), yaml + "\ncv: {kind: none}", kRidge)),
              {"Lineage"});
}

TEST(Report, SurvivesAHoldoutOfOneRow) {
  const std::string csv =
      MakeCsv("x,y", 30, [](int row, Random&) { return StrCat(row, ",", row % 3); });
  ExpectSound(ReportOf(*TrainOnText(csv, "target: y\nholdout: {fraction: 0.01}", kLogistic)),
              {"Confusion matrix", "undefined"});
  ExpectSound(
      ReportOf(*TrainOnText(Regression(30), "target: y\nholdout: {fraction: 0.01}", kRidge)),
      {"Worst rows"});
}

TEST(Pages, KeepNamesFromTheDataAsText) {
  const TempFolder folder;
  const std::string path = folder.Write(
      "<b>.csv", MakeCsv("<script>x</script>,\"a\"\" onload=\"\"b\",{{title}} & 年龄,</svg><img>",
                         200, [](int row, Random& random) {
                           return StrCat(row % 2 + 0.1 * random.Normal(), ",", random.Normal(),
                                         ",<u>", random.Below(2), ",<em>", row % 2);
                         }));
  const std::string pages[] = {ReportOf(*TrainOnFile(path, "target: </svg><img>", kLogistic)),
                               ProfilePage(ValueOrThrow(ProfileTable(path, {}, "</svg><img>")))};
  for (const std::string& page : pages) {
    ExpectSound(page, {"&lt;script&gt;x&lt;/script&gt;", "a&quot; onload=&quot;b", "&lt;em&gt;1",
                       "{{title}} &amp; 年龄", "&lt;/svg&gt;&lt;img&gt;", "&lt;b&gt;.csv"});
    for (const char* raw : {"<em>", "<u>", "<b>.csv", "onload=\""})
      EXPECT_EQ(page.find(raw), std::string::npos) << raw;
  }
}

TEST(Plot, PlacesPointsOnItsAxes) {
  const html::Axis axis{"", std::pair(0.0, 10.0)};
  EXPECT_THAT(
      html::Plot(axis, axis, {{"", html::Series::kLine, {{0, 0}, {5, NAN}, {5, 10}}}}).markup(),
      HasSubstr("d=\"M62 266L264 10\""));
}

TEST(Plot, ShortensLabelsBetweenCharacters) {
  EXPECT_EQ(html::Shortened("age", 8), "age");
  EXPECT_EQ(html::Shortened("客户每月平均消费", 9), "客户每...");
}

TEST(Importance, MatchesTheRiseInErrorThatTheoryGives) {
  const auto training = TrainOnText(Regression(10000), "target: y\nscoring: [mse]", kRidge);
  const Importances found = ValueOrThrow(MeasureImportances(*training));
  ASSERT_EQ(found.columns.size(), 3);
  EXPECT_EQ(found.rows, 2000);
  // Shuffling a column of variance 1 and weight w adds 2 w² to the squared error.
  EXPECT_EQ(found.columns[0].name, "strong");
  EXPECT_NEAR(found.columns[0].loss, 18, 2);
  EXPECT_NEAR(found.columns[1].loss, 2, 0.4);
  EXPECT_EQ(found.columns[2].name, "idle");
  EXPECT_NEAR(found.columns[2].loss, 0, 0.02);
  WithThreads(1, [&] {
    EXPECT_EQ(ValueOrThrow(MeasureImportances(*training)).columns[1].loss, found.columns[1].loss);
  });
}

TEST(Importance, MeasuresTheMostPromisingOfManyColumns) {
  std::string header = "y";
  for (int i = 0; i < 1500; ++i) header += StrCat(",x", i);
  const std::string csv = MakeCsv(header, 300, [](int, Random& random) {
    std::string line;
    for (int i = 0; i < 1499; ++i) line += StrCat(",", random.Below(9));
    const double last = random.Normal();
    return StrCat(last + 0.3 * random.Normal(), line, ",", last);
  });
  const auto training =
      TrainOnText(csv, "target: y\ncv: {kind: none}\nholdout: {fraction: 0.4}", kRidge);
  for (int with_own = 1; with_own >= 0; --with_own) {
    if (with_own == 0) training->pipeline.model.importances.clear();
    const Importances found = ValueOrThrow(MeasureImportances(*training));
    EXPECT_GT(found.skipped, 0);
    EXPECT_EQ(found.skipped + found.columns.size(), 1500);
    EXPECT_EQ(found.columns.at(0).name, "x1499");
  }
}

}  // namespace
}  // namespace tabserve::testing
