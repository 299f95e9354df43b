#include "tabserve/cli/model_commands.h"

#include <utility>

#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/csv/answers.h"
#include "tabserve/report/inspection.h"
#include "tabserve/report/summary.h"
#include "tabserve/repository/layout.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tabserve/train/files/model_input.h"
#include "tabserve/train/files/score_file.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve::cli {
namespace {

// Prints a row of CSV for each row of the data: the kept columns, then what `write_rows` adds. That
// is given a function to call at the start of each row.
using StartRow = absl::FunctionRef<void(size_t row)>;
absl::Status PrintRows(const Contract& contract, const ModelArguments& arguments, size_t width,
                       absl::FunctionRef<void(csv::Writer&)> write_names,
                       absl::FunctionRef<void(InputPart&, StartRow, csv::Writer&)> write_rows) {
  ModelInput input{arguments.data, arguments.reading};
  csv::Writer header;
  for (const std::string& name : arguments.keep) {
    input.extra_columns.push_back({name, ColumnType::kText});
    header.Text(name);
  }
  write_names(header);
  header.EndRow();

  // The header waits for the first rows, so that a refused file prints nothing.
  const auto work = [&](InputPart& part) -> InOrder {
    const auto kept = std::span(part.table.columns).last(arguments.keep.size());
    csv::Writer writer;
    const auto start_row = [&](size_t row) {
      for (const Table::Column& column : kept)
        writer.Text(column.IsMissingAt(row) ? "" : column.dictionary[column.codes[row]]);
    };
    write_rows(part, start_row, writer);
    return [&header, text = writer.Take()] {
      RETURN_IF_ERROR(Print(header.Take()));
      return Print(text);
    };
  };
  ASSIGN_OR_RETURN(const std::vector<std::string> notes,
                   StreamThroughContract(contract, input, width, work));
  PrintNotes(notes);
  return Print(header.Take());
}

void WriteFeatures(const Field& field, const Program::Results& block, size_t row,
                   csv::Writer& writer) {
  switch (field.kind) {
    case FieldKind::kNumber:
      return writer.Number(block.cells<double>(field)[row]);
    case FieldKind::kText:
      return writer.Text(block.cells<absl::string_view>(field)[row]);
    case FieldKind::kDatetime: {
      const double seconds = block.cells<double>(field)[row];
      return writer.Text(IsMissing(seconds) ? "" : FormatDatetime(seconds));
    }
    case FieldKind::kCategory: {
      const Code code = block.cells<Code>(field)[row];
      return writer.Text(code >= 0 ? (*field.values)[code] : IsMissing(code) ? "" : "(unknown)");
    }
    case FieldKind::kIndicators:
      for (Code position = 0; position < field.width(); ++position)
        writer.Number(position == block.cells<Code>(field)[row] ? 1 : 0);
  }
}

// Those that the model was trained for.
std::vector<const Score*> AskedScores(const fitted::Artifact& artifact, const Task& task) {
  std::vector<const Score*> scores;
  const Json trained = LineageOf(artifact).value("cv", Json());
  for (const auto& [name, values] : trained.items()) {
    if (const absl::StatusOr<const Score*> score = FindScore(name, task); score.ok())
      scores.push_back(*score);
  }
  return scores;
}

}  // namespace

absl::StatusOr<LoadedArtifact> LoadModel(const std::string& model) {
  ASSIGN_OR_RETURN(const std::string path, ResolveArtifactPath(model));
  return LoadArtifact(path);
}

absl::Status RunPredict(const ModelArguments& arguments) {
  ASSIGN_OR_RETURN(const LoadedArtifact artifact, LoadModel(arguments.model));
  const Predictor& predictor = artifact.predictor;
  return PrintRows(
      predictor.contract(), arguments, predictor.answer_width(),
      [&](csv::Writer& writer) {
        csv::WriteAnswerNames(predictor.answer_kind(), predictor.classes(),
                              predictor.answer_width(), writer);
      },
      [&](InputPart& part, StartRow start_row, csv::Writer& writer) {
        Predictions predictions;
        predictor.Predict(part.batch, part.workspace, predictions);
        for (size_t row = 0; row < predictions.rows; ++row) {
          start_row(row);
          csv::WriteAnswer(predictions, row, predictor.classes(), writer);
          writer.EndRow();
        }
      });
}

absl::Status RunTransform(const ModelArguments& arguments) {
  ASSIGN_OR_RETURN(const LoadedArtifact artifact, LoadModel(arguments.model));
  ASSIGN_OR_RETURN(const Predictor steps,
                   Predictor::CreateForTransform(artifact.contents->pipeline()));
  return PrintRows(
      steps.contract(), arguments, FeatureCount(steps.features()),
      [&](csv::Writer& writer) {
        for (const std::string& name : FeatureNames(steps.features())) writer.Text(name);
      },
      [&](InputPart& part, StartRow start_row, csv::Writer& writer) {
        steps.Transform(part.batch, part.workspace, [&](const Program::Results& block) {
          for (size_t row = 0; row < block.rows(); ++row) {
            start_row(block.first_row() + row);
            for (const Field& field : steps.features()) WriteFeatures(field, block, row, writer);
            writer.EndRow();
          }
        });
      });
}

absl::Status RunEvaluate(const ModelArguments& arguments) {
  ASSIGN_OR_RETURN(const LoadedArtifact artifact, LoadModel(arguments.model));
  ASSIGN_OR_RETURN(const ScoredFile file, ScoreFile(artifact, arguments.data, arguments.reading));
  Json json = {{"name", artifact.contents->name()},
               {"sha256", artifact.sha256},
               {"rows", file.rows.rows()},
               {"classes", file.task.classes}};
  DescribeTest(file.rows, file.rows.facts, file.task, AskedScores(*artifact.contents, file.task),
               /*seed=*/0, json);
  PrintNotes(file.notes);
  if (arguments.json) return PrintJson(json);
  return Print(absl::StrCat(artifact.contents->name(), " on ", Counted(file.rows.rows(), "row"),
                            "\n", ScoresSummary(json, "these rows"),
                            "\nThe baseline is the best constant answer for these same rows.\n"));
}

absl::Status RunInspect(const ModelArguments& arguments) {
  ASSIGN_OR_RETURN(const LoadedArtifact artifact, LoadModel(arguments.model));
  ASSIGN_OR_RETURN(const Json inspection, Inspect(artifact));
  return arguments.json ? PrintJson(inspection) : Print(InspectionText(inspection));
}

absl::Status RunVerify(const ModelArguments& arguments) {
  ASSIGN_OR_RETURN(const std::string path, ResolveArtifactPath(arguments.model));
  ASSIGN_OR_RETURN(const LoadedArtifact artifact, LoadArtifact(path));
  if (arguments.json)
    return PrintJson(
        {{"name", artifact.contents->name()}, {"path", path}, {"sha256", artifact.sha256}});
  return Print(
      absl::StrCat(path, " passes its checksum, its structural checks and its self-test.\nsha256 ",
                   artifact.sha256, "\n"));
}

}  // namespace tabserve::cli
