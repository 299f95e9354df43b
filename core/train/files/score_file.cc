#include "tabserve/train/files/score_file.h"

#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/files/model_input.h"
#include "tabserve/train/learner/class_weights.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

absl::StatusOr<std::vector<double>> TargetsOf(const Table& table, const Table::Column& column,
                                              const Task& task) {
  if (!column.is_coded()) return std::vector<double>(column.numbers.begin(), column.numbers.end());
  std::vector<absl::StatusOr<int>> classes;
  for (const std::string& label : column.dictionary) classes.push_back(FindClass(task, label));
  std::vector<double> targets(table.rows, kMissingNumber);
  for (size_t row = 0; row < table.rows; ++row) {
    if (column.IsMissingAt(row)) continue;
    const absl::StatusOr<int>& position = classes[column.codes[row]];
    if (!position.ok())
      return Within(absl::StrCat("line ", table.LineOf(row), ", column ", Quote(column.name)),
                    position.status());
    targets[row] = *position;
  }
  return targets;
}

// `truth` holds the target column, and then the weights if there are any.
absl::Status AddRows(const Table& table, std::span<const Table::Column> truth,
                     const Predictions& answers, ScoredFile& file) {
  ASSIGN_OR_RETURN(const std::vector<double> targets, TargetsOf(table, truth[0], file.task));
  RowFacts& facts = file.rows.facts;
  Predictions& kept = file.rows.predictions;
  for (size_t row = 0; row < table.rows; ++row) {
    if (IsMissing(targets[row])) continue;
    if (truth.size() > 1 && !(facts.weights.emplace_back(truth[1].numbers[row]) >= 0)) {
      return InputError("line ", table.LineOf(row), ": the weight ", Quote(truth[1].name),
                        " is missing or negative.");
    }
    facts.target.push_back(targets[row]);
    const double* outputs = answers.outputs.data() + row * answers.width;
    kept.outputs.insert(kept.outputs.end(), outputs, outputs + answers.width);
    if (!answers.labels.empty()) kept.labels.push_back(answers.labels[row]);
    ++kept.rows;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ScoredFile> ScoreFile(const LoadedArtifact& artifact, const std::string& path,
                                     const csv::Options& options,
                                     std::span<const std::string> tolerated_columns) {
  const Predictor& predictor = artifact.predictor;
  ScoredFile file{.task = {.classes = {predictor.classes().begin(), predictor.classes().end()},
                           .positive_class = predictor.positive_class().value_or(1)},
                  .rows = {.kind = predictor.answer_kind(),
                           .predictions = {.width = predictor.answer_width()}}};
  ModelInput input{.path = path,
                   .options = options,
                   .tolerated_columns = {tolerated_columns.begin(), tolerated_columns.end()}};
  input.extra_columns.push_back(
      {.name = artifact.contents->target(),
       .type = file.task.is_classification() ? ColumnType::kCategory : ColumnType::kNumber,
       .categories = std::make_shared<std::vector<std::string>>(file.task.classes)});
  if (std::string weight = SpecTextIn(*artifact.contents, "weight"); !weight.empty()) {
    input.extra_columns.push_back({std::move(weight), ColumnType::kNumber});
  }
  size_t file_rows = 0;
  const auto work = [&](InputPart& part) -> InOrder {
    Predictions answers;
    predictor.Predict(part.batch, part.workspace, answers);
    return [&, answers = std::move(answers)] {
      file_rows += part.table.rows;
      return AddRows(part.table, std::span(part.table.columns).last(input.extra_columns.size()),
                     answers, file);
    };
  };
  ASSIGN_OR_RETURN(file.notes, StreamThroughContract(predictor.contract(), input,
                                                     predictor.answer_width(), work));
  if (file.rows.rows() == 0) return InputError(path, " has no row with a target to score.");
  if (file_rows > file.rows.rows()) {
    file.notes.push_back(absl::StrCat("Left out ", Counted(file_rows - file.rows.rows(), "row"),
                                      " with no target."));
  }
  return file;
}

}  // namespace tabserve
