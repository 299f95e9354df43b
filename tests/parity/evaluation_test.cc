#include <algorithm>

#include "nlohmann/json.hpp"

#include "tabserve/train/decisions/calibration.h"
#include "tabserve/train/pipeline/fitted_pipeline.h"
#include "tabserve/train/scores/scores.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/splits/folds.h"
#include "tests/support/datasets.h"
#include "tests/support/paths.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using Numbers = std::vector<double>;

nlohmann::json Golden(const std::string& key) {
  return nlohmann::json::parse(Contents(SourcePath("tests/parity/golden/evaluation.json")))[key];
}

TEST(Evaluation, ScoresMatchScikitLearn) {
  int compared = 0;
  for (const auto& golden : Golden("scores")) {
    const Task task = MakeTask(golden["classes"]);
    const Numbers outputs = golden["outputs"];
    ScoredRows rows{
        .facts = {.target = golden["target"], .weights = golden["weights"]},
        .kind = task.is_classification() ? AnswerKind::kProbabilities : AnswerKind::kValues};
    const size_t width = outputs.size() / rows.rows();
    rows.predictions = {rows.rows(), width, {outputs.begin(), outputs.end()}};
    for (size_t row = 0; row < rows.rows(); ++row) {
      const auto chances = std::span(outputs).subspan(row * width, width);
      rows.predictions.labels.push_back(
          static_cast<Code>(std::ranges::max_element(chances) - chances.begin()));
    }
    Scorer scorer(rows, task);
    for (const auto& [name, expected] : golden["scores"].items()) {
      EXPECT_NEAR(ValueOrThrow(FindScore(name, task))->Of(scorer).value(), expected, 1e-12)
          << name << " with " << task.class_count() << " classes";
      ++compared;
    }
  }
  EXPECT_GT(compared, 90);
}

TEST(Evaluation, UnshuffledFoldsAreScikitLearns) {
  const nlohmann::json cases = Golden("folds");
  ASSERT_EQ(cases.size(), 5);
  for (const auto& golden : cases) {
    const std::string settings = golden["cv"];
    const RowFacts facts{
        .target = golden["target"], .groups = golden["groups"], .order = golden["order"]};
    const Folds folds = ValueOrThrow(
        MakeFolds(ValueOrThrow(ParseSpec("cv: {" + settings + "}")).cv(), facts, MakeTask(3), 1));
    ASSERT_EQ(folds.count, golden["folds"].size());
    for (size_t fold = 0; fold < folds.count; ++fold) {
      EXPECT_EQ(folds.at(fold).train, golden["folds"][fold][0].get<std::vector<RowIndex>>())
          << settings;
      EXPECT_EQ(folds.at(fold).test, golden["folds"][fold][1].get<std::vector<RowIndex>>())
          << settings;
    }
  }
}

TEST(Evaluation, CalibratorsMatchScikitLearn) {
  const nlohmann::json golden = Golden("calibration");
  const Numbers scores = golden["scores"];
  const RowFacts facts{.target = golden["target"], .weights = golden["weights"]};
  Numbers shifted = scores;
  for (double& score : shifted) score += 0.03;
  // scikit-learn stops its search for the sigmoid at a gradient of 1e-6.
  for (const auto& [name, fit, tolerance] :
       {std::tuple("sigmoid", &FitSigmoid, 1e-6), {"isotonic", &FitIsotonic, 1e-12}}) {
    fitted::Output output = PlainOutput(MakeTask(2), fitted::Output::MARGINS);
    *output.add_calibrators() = fit(scores, facts, 1);
    const ScoredRows rows = ValueOrThrow(
        AnswerScores(output, MakeDataset({NumberColumn("score", shifted)}), shifted.size()));
    for (size_t row = 0; row < rows.rows(); ++row)
      EXPECT_NEAR(rows.score_for(row, 1), golden[name][row], tolerance) << name;
  }
}

}  // namespace
}  // namespace tabserve::testing
