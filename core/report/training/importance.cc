#include "tabserve/report/training/importance.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/train/checks/survey.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/training/training.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

// The whole pipeline as one program, so that it is planned once however many times it runs.
struct Compiled {
  Schema features;
  Answer answer;
  Program program;

  // `columns` stand in for the dataset's own.
  ScoredRows Run(const Dataset& data, std::span<const void* const> columns) const {
    ScoredRows rows{.facts = *data.facts, .kind = answer.kind};
    answer.Prepare(data.rows(), rows.predictions);
    thread_local Workspace workspace;
    program.Run(columns, 0, data.rows(), workspace,
                [&](const Program::Results& block) { answer.Collect(block, rows.predictions); });
    return rows;
  }
};

absl::StatusOr<Compiled> Compile(const FittedPipeline& pipeline) {
  Compiled compiled{.features = pipeline.inputs->contract.Fields()};
  Plan plan(compiled.features);
  for (const auto& step : pipeline.steps) {
    ASSIGN_OR_RETURN(compiled.features, PlanStep(*step, compiled.features, plan));
  }
  ASSIGN_OR_RETURN(const Schema scores, PlanStep(*pipeline.model.model, compiled.features, plan));
  ASSIGN_OR_RETURN(compiled.answer, PlanOutput(pipeline.output, scores, plan));
  compiled.program = Program(std::move(plan), compiled.answer.Fields());
  return compiled;
}

// The contract's columns that reach the model, with the model's own importances added up.
std::vector<std::pair<int, double>> UsedColumns(const FittedPipeline& pipeline,
                                                const Schema& features) {
  const std::vector<double>& own = pipeline.model.importances;
  const bool has_own = own.size() == FeatureCount(features);
  std::map<int, double> used;
  auto next = own.begin();
  for (const Field& field : features) {
    double sum = 0;
    for (size_t i = 0; has_own && i < field.width(); ++i) sum += *next++;
    for (const int column : field.inputs) used[column] += sum;
  }
  return {used.begin(), used.end()};
}

// Keeps those that the model values most or, if it does not say, that best explain the target.
void Shortlist(const Training& training, size_t count, std::vector<std::pair<int, double>>& used) {
  if (training.pipeline.model.importances.empty()) {
    const checks::Survey survey(training.problem, training.rows.train, training.spec.seed());
    for (auto& [column, promise] : used) {
      promise =
          std::ranges::lower_bound(survey.columns(), training.pipeline.inputs->columns[column], {},
                                   &checks::ColumnSurvey::column)
              ->explained();
    }
  }
  std::ranges::stable_sort(used, std::greater(), &std::pair<int, double>::second);
  used.resize(count);
}

struct Effort {
  size_t rows;
  size_t columns;
  size_t shuffles;
};

Effort ChooseEffort(const Training& training, const Compiled& compiled, size_t columns) {
  constexpr double kNanoseconds = 60e6;
  constexpr double kScoringNanosecondsPerOutput = 50;
  constexpr size_t kFewestRows = 100, kMostRows = 3000, kMostShuffles = 5;
  const double predicting = compiled.program.nanoseconds_per_row();
  // A slow model has spent at least this on validation, and may spend a twentieth more.
  size_t validated = training.holdout->rows();
  if (training.validation->folds().count > 0) validated += training.rows.train.size();
  const double budget = std::max(kNanoseconds, predicting * static_cast<double>(validated) / 20);
  const auto affordable = static_cast<size_t>(
      budget / (predicting + kScoringNanosecondsPerOutput *
                                 static_cast<double>(compiled.answer.outputs.size())));

  // One pass is over the rows as they are.
  const size_t for_each = std::min(affordable / (columns + 1), kMostRows);
  const size_t rows = std::min(std::max(for_each, kFewestRows), training.holdout->rows());
  return {rows, std::clamp<size_t>(affordable / rows, 1, columns + 1) - 1,
          std::clamp<size_t>(for_each / rows, 1, kMostShuffles)};
}

// NaN if the score is undefined.
double MeritOf(const Training& training, const ScoredRows& rows) {
  if (!std::ranges::all_of(rows.predictions.outputs, [](double x) { return std::isfinite(x); }))
    return kMissingNumber;
  Scorer scorer(rows, training.problem.task);
  const Score& score = *training.scoring()[0];
  return score.Merit(score.Of(scorer).value_or(kMissingNumber));
}

ScoredRows RunShuffled(const Compiled& compiled, const Dataset& data, int column, Random& random) {
  std::vector<RowIndex> order(data.rows());
  std::iota(order.begin(), order.end(), 0);
  random.Shuffle(std::span(order));
  const Dataset shuffled = data.TakeFields(std::span(&column, 1)).TakeRows(order);
  std::vector<const void*> columns = data.Pointers();
  columns[column] = shuffled.columns[0].get();
  return compiled.Run(data, columns);
}

}  // namespace

absl::StatusOr<Importances> MeasureImportances(const Training& training) {
  const FittedPipeline& pipeline = training.pipeline;
  ASSIGN_OR_RETURN(const Compiled compiled, Compile(pipeline));
  std::vector<std::pair<int, double>> used = UsedColumns(pipeline, compiled.features);
  const Effort effort = ChooseEffort(training, compiled, used.size());
  Importances found{.skipped = used.size() - effort.columns, .shuffles = effort.shuffles};
  if (effort.columns == 0) return found;
  if (found.skipped > 0) Shortlist(training, effort.columns, used);

  const uint64_t seed = DeriveSeed(training.spec.seed(), "importance");
  const Dataset data = EncodeRows(
      training.problem, *pipeline.inputs,
      checks::SampleRows(training.problem, training.holdout->facts.origin, effort.rows, seed));
  found.rows = data.rows();
  const double intact = MeritOf(training, compiled.Run(data, data.Pointers()));
  found.columns.resize(used.size());
  ParallelFor(used.size(), [&](size_t i) {
    const int column = used[i].first;
    Random random(DeriveSeed(seed, column));
    std::vector<FoldResult> losses(effort.shuffles);
    for (FoldResult& loss : losses)
      loss.scores = {intact - MeritOf(training, RunShuffled(compiled, data, column, random))};
    const ScoreSummary summary = Summarize(losses, 0);
    found.columns[i] = {data.schema[column].name, summary.mean, summary.spread};
  });
  std::erase_if(found.columns, [](const auto& column) { return IsMissing(column.loss); });
  std::ranges::stable_sort(found.columns, std::greater(), &Importances::Column::loss);
  return found;
}

}  // namespace tabserve
