#include "tabserve/train/seal/tables.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"

#include "tabserve/csv/answers.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {

std::string HoldoutCsv(const Training& training) {
  const ScoredRows& rows = *training.holdout;
  const Problem& problem = training.problem;
  const std::vector<std::string>& classes = problem.task.classes;
  csv::Writer writer;
  for (const char* name : {"row", "line", "actual"}) writer.Text(name);
  csv::WriteAnswerNames(rows.kind, classes, rows.predictions.width, writer);
  writer.EndRow();
  const size_t first_row = training.spec.holdout().has_path() ? problem.data_file_rows : 0;
  for (size_t row = 0; row < rows.rows(); ++row) {
    writer.Number(static_cast<double>(rows.facts.origin[row] - first_row));
    writer.Number(static_cast<double>(problem.table.LineOf(rows.facts.origin[row])));
    classes.empty() ? writer.Number(rows.facts.target[row])
                    : writer.Text(classes[rows.facts.class_of(row)]);
    csv::WriteAnswer(rows.predictions, row, classes, writer);
    writer.EndRow();
  }
  return writer.Take();
}

std::string SearchCsv(const Training& training) {
  const std::vector<Trial>& trials = training.searched.trials;
  const std::vector<const Score*>& scores = training.scoring();
  const size_t folds = training.validation->folds().scored_count();
  const auto merit = [&](const Trial& trial) {
    return scores[0]->Merit(Summarize(trial.folds, 0).mean);
  };
  std::set<std::string> paths;
  std::vector<double> merits;
  for (const Trial& trial : trials) {
    for (const Param& param : trial.params) paths.insert(param.path);
    if (trial.failure().ok()) merits.push_back(merit(trial));
  }
  std::ranges::sort(merits);

  csv::Writer writer;
  writer.Text("rank");
  for (const std::string& path : paths) writer.Text(path);
  for (const Score* score : scores) {
    for (const char* statistic : {"mean_", "std_"})
      writer.Text(absl::StrCat(statistic, score->name));
    for (size_t fold = 1; fold <= folds; ++fold)
      writer.Text(absl::StrCat("fold", fold, "_", score->name));
  }
  writer.Text("error");
  writer.EndRow();

  const ScoreSummary blank = {kMissingNumber, kMissingNumber, std::vector(folds, kMissingNumber)};
  for (const Trial& trial : trials) {
    const absl::Status failure = trial.failure();
    writer.Number(
        failure.ok()
            ? static_cast<double>(merits.end() - std::ranges::upper_bound(merits, merit(trial)) + 1)
            : kMissingNumber);
    for (const std::string& path : paths) {
      const auto param = std::ranges::find(trial.params, path, &Param::path);
      writer.Text(param == trial.params.end() ? "" : NodeText(param->value));
    }
    for (size_t score = 0; score < scores.size(); ++score) {
      const ScoreSummary summary = failure.ok() ? Summarize(trial.folds, score) : blank;
      writer.Number(summary.mean);
      writer.Number(summary.spread);
      for (const double value : summary.folds) writer.Number(value);
    }
    writer.Text(failure.message());
    writer.EndRow();
  }
  return writer.Take();
}

}  // namespace tabserve
