#include "tabserve/train/files/score_file.h"

#include <utility>

#include "absl/container/flat_hash_map.h"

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

// The columns that follow the contract's. The last two may be null.
struct Truth {
  const Table::Column* target;
  const Table::Column* weight;
  const Table::Column* group;
};

using GroupNumbers = absl::flat_hash_map<std::string, int32_t>;

absl::Status AddRows(const Table& table, Truth truth, const Predictions& answers,
                     GroupNumbers& groups, ScoredFile& file) {
  ASSIGN_OR_RETURN(const std::vector<double> targets, TargetsOf(table, *truth.target, file.task));
  RowFacts& facts = file.rows.facts;
  Predictions& kept = file.rows.predictions;
  for (size_t row = 0; row < table.rows; ++row) {
    if (IsMissing(targets[row])) continue;
    if (truth.weight != nullptr && !(facts.weights.emplace_back(truth.weight->numbers[row]) >= 0)) {
      return InputError("line ", table.LineOf(row), ": the weight ", Quote(truth.weight->name),
                        " is missing or negative.");
    }
    if (const Table::Column* group = truth.group) {
      const std::string name =
          group->IsMissingAt(row) ? "" : FoldCase(group->dictionary[group->codes[row]]);
      facts.groups.push_back(groups.emplace(name, groups.size()).first->second);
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
  const std::string group_by = SpecTextIn(*artifact.contents, "group_by");
  if (!group_by.empty()) input.optional_columns.push_back({group_by, ColumnType::kText});
  GroupNumbers groups;
  size_t file_rows = 0;
  const auto work = [&](InputPart& part) -> InOrder {
    Predictions answers;
    predictor.Predict(part.batch, part.workspace, answers);
    return [&, answers = std::move(answers)] {
      file_rows += part.table.rows;
      const auto rest =
          std::span(part.table.columns).subspan(predictor.contract().columns().size());
      const size_t extra = input.extra_columns.size();
      const Truth truth = {rest.data(), extra > 1 ? &rest[1] : nullptr,
                           rest.size() > extra ? &rest.back() : nullptr};
      return AddRows(part.table, truth, answers, groups, file);
    };
  };
  ASSIGN_OR_RETURN(file.notes, StreamThroughContract(predictor.contract(), input,
                                                     predictor.answer_width(), work));
  if (file.rows.rows() == 0) return InputError(path, " has no row with a target to score.");
  if (file_rows > file.rows.rows()) {
    file.notes.push_back(absl::StrCat("Left out ", Counted(file_rows - file.rows.rows(), "row"),
                                      " with no target."));
  }
  if (!group_by.empty() && groups.empty()) {
    file.notes.push_back(
        absl::StrCat("Without the group column ", Quote(group_by),
                     ", intervals treat the rows as independent and may be too narrow."));
  }
  return file;
}

}  // namespace tabserve
