// Checks of the scores and of the search.
#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "tabserve/base/text.h"
#include "tabserve/base/text_table.h"
#include "tabserve/train/checks/rules.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve::checks {
namespace {

// The selecting score on unseen rows: the folds, or without any the holdout. NaN where undefined,
// so that no comparison holds.
struct Standing {
  const Score& score;
  absl::string_view rows;
  double value = kMissingNumber;
  double baseline = kMissingNumber;
  double spread = 0;
  // Of each fold's lead over the baseline.
  double lead_spread = 0;

  double lead() const { return score.Merit(value) - score.Merit(baseline); }
  // From the baseline to a perfect score. Limits are shares of this, so they suit every score.
  double scale() const {
    if (score.best == Score::kLowest) return baseline;
    return IsMissing(baseline) ? 1 : 1 - baseline;
  }
};

double ScoreOf(const ScoredRows& rows, const Task& task, absl::string_view name) {
  Scorer scorer(rows, task);
  return FindScore(name, task).value()->Of(scorer).value_or(kMissingNumber);
}

// A search flatters its winner's folds, but not the outer folds of nested_cv.
const std::vector<FoldResult>& FairestFolds(const Training& training) {
  return training.nested.empty() ? training.searched.winner().folds : training.nested;
}

Standing StandingOf(const Training& training) {
  const Problem& problem = training.problem;
  const Score& score = *training.scoring()[0];
  const bool is_nested = !training.nested.empty();
  const Validation& validation = is_nested ? *training.outer_validation : *training.validation;
  if (validation.folds().count == 0) {
    if (!training.holdout) return {score};
    const ScoredRows baseline = ConstantBaseline(problem.facts.Take(training.rows.train),
                                                 training.holdout->facts, problem.task);
    return {score, "on the holdout", ScoreOf(*training.holdout, problem.task, score.name),
            ScoreOf(baseline, problem.task, score.name)};
  }
  const ScoreSummary model = Summarize(FairestFolds(training), 0);
  const ScoreSummary baseline = Summarize(validation.baseline(), 0);
  std::vector<FoldResult> leads;
  for (size_t fold = 0; fold < model.folds.size(); ++fold)
    leads.push_back({.scores = {model.folds[fold] - baseline.folds[fold]}});
  const char* rows = is_nested ? "in nested cross-validation" : "in cross-validation";
  return {score, rows, model.mean, baseline.mean, model.spread, Summarize(leads, 0).spread};
}

// Guessing at random beats a constant answer on F1 and its kin, so these need another test.
bool LabelsAreGuesses(const Training& training) {
  constexpr size_t kLeastRows = 50;
  const Task& task = training.problem.task;
  if (training.scoring()[0]->reads != Score::kLabels || !training.holdout ||
      training.holdout->rows() < kLeastRows) {
    return false;
  }
  const double error = 1 / std::sqrt(training.holdout->rows() * (task.class_count() - 1));
  return ScoreOf(*training.holdout, task, "matthews_corrcoef") < 2 * error;
}

// The winner's selecting score against that of the best trial with another value at `path`.
double LeadOverOtherValues(const Training& training, const Param& chosen) {
  const auto merit = [&](const Trial& trial) {
    return training.scoring()[0]->Merit(Summarize(trial.folds, 0).mean);
  };
  double rival = -std::numeric_limits<double>::infinity();
  for (const Trial& trial : training.searched.trials) {
    const auto param = std::ranges::find(trial.params, chosen.path, &Param::path);
    if (param != trial.params.end() && param->value.text() != chosen.value.text() &&
        !trial.folds.empty() && trial.failure().ok()) {
      rival = std::max(rival, merit(trial));
    }
  }
  return merit(training.searched.winner()) - rival;
}

// -1 or 1 if `chosen` is the least or the greatest of three numbers or more, and otherwise 0.
int EdgeOf(const Space& space, const Param& chosen) {
  const std::optional<double> value = ParseNumber(chosen.value.text());
  std::set<double> listed;
  bool has_no_limit = false;
  for (const Grid& grid : space.grids()) {
    const auto dimension = std::ranges::find(grid, chosen.path, &Dimension::path);
    if (dimension == grid.end()) continue;
    for (const spec::Node& choice : dimension->choices) {
      const std::optional<double> number = ParseNumber(choice.text());
      if (number) listed.insert(*number);
      has_no_limit = has_no_limit || !number;
    }
  }
  if (!value || listed.size() < 3) return 0;
  if (*value == *listed.begin()) return -1;
  // A null, as in max_depth, lies beyond the greatest number.
  return *value == *listed.rbegin() && !has_no_limit ? 1 : 0;
}

// Whether the setting takes a value past the chosen one.
bool CanGoBeyond(const Training& training, size_t position, int direction) {
  std::vector<Param> params = training.searched.winner().params;
  const double value = ParseNumber(params[position].value.text()).value();
  if (value == 0) return false;
  return std::ranges::any_of(std::vector{1.0, std::abs(value) / 100}, [&](double step) {
    params[position].value = PlainNode(FormatNumber(value + direction * step));
    const absl::StatusOr<Trial> trial = MakeTrial(training.spec, *training.previewer, params);
    return trial.ok() && trial->failure().ok();
  });
}

}  // namespace

Warning BaselineIsAsGood(const Training& training) {
  constexpr absl::string_view kRemedy =
      "The columns may say little about the target: look for better ones, or try another model in "
      "the pipeline.";
  const Standing standing = StandingOf(training);
  if (standing.lead() <= standing.lead_spread) {
    return absl::StrFormat(
        "The model is no better than the constant baseline%s: its %s is %s %s, against %s. %s",
        standing.lead() > 0 ? ", within the noise between folds" : "", standing.score.name,
        ShortNumber(standing.value), standing.rows, ShortNumber(standing.baseline), kRemedy);
  }
  if (!LabelsAreGuesses(training)) return std::nullopt;
  return absl::StrCat(
      "The model is no better than a baseline that guesses: on the holdout, its labels agree with "
      "the truth about as often as chance would. ",
      kRemedy);
}

Warning TrainingScoreIsFarAhead(const Training& training) {
  constexpr double kWidestGap = 0.3;
  const Standing standing = StandingOf(training);
  const Score& score = standing.score;
  const double gap = score.Merit(training.training_score) - score.Merit(standing.value);
  if (!(gap > kWidestGap * standing.scale() && gap > 2 * standing.spread)) return std::nullopt;
  return absl::StrFormat(
      "There is a wide gap between training and validation: %s is %s on the training rows and %s "
      "%s, so the model overfits. Expect the latter, and try more rows or a simpler or more "
      "regularized model in the pipeline.",
      score.name, ShortNumber(training.training_score), ShortNumber(standing.value), standing.rows);
}

Warning FoldsDisagree(const Training& training) {
  constexpr double kWidestSpread = 0.15;
  const Standing standing = StandingOf(training);
  if (standing.spread == 0 || !(standing.spread > kWidestSpread * standing.scale()))
    return std::nullopt;
  const auto [least, greatest] = std::ranges::minmax(Summarize(FairestFolds(training), 0).folds);
  const bool has_structure = training.spec.has_group_by() || training.spec.has_order_by();
  return absl::StrFormat(
      "There is a wide spread between folds: %s runs from %s to %s, so its mean of %s is "
      "uncertain. %s",
      standing.score.name, ShortNumber(least), ShortNumber(greatest), ShortNumber(standing.value),
      has_structure ? "Expect it to vary as much between new groups or periods."
                    : "More rows, or a repeated cv.kind, would steady it.");
}

Warning BestIsOnEdgeOfGrid(const Training& training) {
  // A smaller lead is a plateau.
  constexpr double kLeastLead = 1e-4;
  if (training.searched.trials.size() < 2) return std::nullopt;
  const Space space = Space::Parse(training.spec.search().space()).value();
  const std::vector<Param>& params = training.searched.winner().params;
  const double scale = StandingOf(training).scale();
  std::vector<std::string> edges;
  for (size_t i = 0; i < params.size(); ++i) {
    const int edge = EdgeOf(space, params[i]);
    if (edge != 0 && LeadOverOtherValues(training, params[i]) > kLeastLead * scale &&
        CanGoBeyond(training, i, edge)) {
      edges.push_back(absl::StrCat(params[i].path, " is best at ", NodeText(params[i].value),
                                   edge < 0 ? ", its lowest value" : ", its highest value"));
    }
  }
  if (edges.empty()) return std::nullopt;
  return absl::StrCat("The winner is on the edge of its grid: ", absl::StrJoin(edges, "; "),
                      ". A better value may lie beyond, so extend search.space.");
}

Warning FewErrorsDominate(const Training& training) {
  // Normal errors give 1.25.
  constexpr double kHighestRatio = 2;
  const Task& task = training.problem.task;
  if (task.is_classification()) return std::nullopt;
  const auto measure = [&](absl::string_view name) {
    if (training.holdout) return ScoreOf(*training.holdout, task, name);
    const auto& scoring = training.scoring();
    const size_t position = std::ranges::find(scoring, name, &Score::name) - scoring.begin();
    const std::vector<FoldResult>& folds = training.searched.winner().folds;
    return position == scoring.size() || folds.empty() ? kMissingNumber
                                                       : Summarize(folds, position).mean;
  };
  const double rmse = measure("rmse");
  const double mae = measure("mae");
  // The errors of a perfect fit are only rounding.
  if (!(rmse > kHighestRatio * mae) || measure("r2") > 1 - 1e-9) return std::nullopt;
  return absl::StrFormat(
      "RMSE (%s) is far above MAE (%s), so a few rows have very large errors. Look for faults in "
      "the worst rows%s.",
      ShortNumber(rmse), ShortNumber(mae),
      training.spec.target_transform() == spec::Spec::NONE
          ? ", and if the target is skewed, set target_transform to log1p"
          : "");
}

}  // namespace tabserve::checks
