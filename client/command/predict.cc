#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/client_command/commands.h"
#include "tabserve/csv/answers.h"

namespace tabserve::client {
namespace {

// Writes the CSV that `tabserve predict` writes.
class AnswerPrinter {
 public:
  AnswerPrinter(const v1::GetModelResponse& model, std::span<const std::string> kept) {
    for (const std::string& name : kept) out_.Text(name);
    const std::vector<std::string> classes(model.classes().begin(), model.classes().end());
    const AnswerKind kind = classes.empty() ? AnswerKind::kValues
                            : model.answer() == v1::GetModelResponse::SCORES
                                ? AnswerKind::kScores
                                : AnswerKind::kProbabilities;
    width_ = kind == AnswerKind::kScores && classes.size() == 2 ? 1 : classes.size();
    csv::WriteAnswerNames(kind, classes, width_, out_);
    out_.EndRow();
  }

  void Add(const RowBlock& block, const Predictions& answers) {
    for (size_t row = 0; row < answers.rows; ++row) {
      for (const tabserve::Table::Column& kept : block.kept) {
        out_.Text(kept.IsMissingAt(row) ? absl::string_view() : kept.dictionary[kept.codes[row]]);
      }
      if (answers.classes.empty()) {
        out_.Number(answers.values[row]);
      } else {
        out_.Text(answers.labels[row]);
      }
      const auto numbers =
          answers.scores.empty() ? answers.ProbabilitiesOf(row) : answers.ScoresOf(row);
      for (size_t i = 0; i < width_; ++i) {
        out_.Number(i < numbers.size() ? numbers[i] : kMissingNumber);
      }
      out_.EndRow();
    }
  }

  absl::Status Flush() { return Print(out_.Take()); }

 private:
  csv::Writer out_;
  // How many numbers follow the prediction.
  size_t width_ = 0;
};

// What the server said of the rows, in terms of the file's lines.
class Notes {
 public:
  void Add(const tabserve::Table& read, const Predictions& answers) {
    for (const Predictions::Warning& warning : answers.warnings) {
      Seen& seen = warnings_[{warning.column, warning.reason}];
      if (seen.count == 0) seen.first_line = read.LineOf(warning.first_row);
      seen.count += warning.count;
    }
    for (const Predictions::RefusedRow& refused : answers.refused_rows) {
      absl::FPrintF(stderr, "refused: line %d, column %s: %s\n", read.LineOf(refused.row),
                    Quote(refused.column),
                    Printable(refused.description.empty() ? refused.reason : refused.description,
                              /*max_bytes=*/400));
    }
  }

  void PrintWarnings() const {
    constexpr size_t kMostLines = 20;
    std::vector<std::pair<Key, Seen>> shown(warnings_.begin(), warnings_.end());
    // Unknown categories are the likeliest sign of a wrong file, and then what is most frequent.
    std::ranges::stable_sort(shown, std::greater(), [](const auto& warning) {
      return std::pair(warning.first.second == "unknown_category", warning.second.count);
    });
    shown.resize(std::min(shown.size(), kMostLines));
    for (const auto& [key, seen] : shown) {
      absl::FPrintF(stderr, "warning: column %s: %s in %s, first on line %d\n", Quote(key.first),
                    Printable(key.second), Counted(seen.count, "row"), seen.first_line);
    }
    if (shown.size() == warnings_.size()) return;
    absl::FPrintF(stderr, "warning: and %d more.\n", warnings_.size() - shown.size());
  }

 private:
  struct Seen {
    size_t count = 0;
    size_t first_line = 0;
  };

  // A column and a reason.
  using Key = std::pair<std::string, std::string>;

  std::map<Key, Seen> warnings_;
};

}  // namespace

absl::Status Predict(const Client& client, const Arguments& arguments) {
  Request request = arguments.request;
  ASSIGN_OR_RETURN(const v1::GetModelResponse model,
                   client.GetModel(request.model, request.version));
  AnswerPrinter printer(model, arguments.source.kept);
  Notes notes;
  RETURN_IF_ERROR(ReadRows(arguments.source, model.contract(), [&](const RowBlock& block) {
    const absl::StatusOr<Predictions> answers = client.Predict(request, block.to_send);
    if (absl::IsInvalidArgument(answers.status())) {
      return Within(absl::StrCat("the server refused the rows from line ", block.read.LineOf(0)),
                    answers.status());
    }
    RETURN_IF_ERROR(answers.status());
    // The version that answers the first block answers them all, and its classes make the header.
    if (std::exchange(request.version, answers->version) == 0 &&
        answers->version != model.version()) {
      ASSIGN_OR_RETURN(const auto routed, client.GetModel(request.model, request.version));
      printer = AnswerPrinter(routed, arguments.source.kept);
    }
    notes.Add(block.read, *answers);
    printer.Add(block, *answers);
    return printer.Flush();
  }));
  notes.PrintWarnings();
  return printer.Flush();
}

}  // namespace tabserve::client
