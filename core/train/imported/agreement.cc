#include "tabserve/train/imported/agreement.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

constexpr size_t kMostShown = 20;

std::span<const double> OutputsOf(const Predictions& answers, size_t row) {
  return {answers.outputs.data() + row * answers.width, answers.width};
}

std::string RowText(const Table& table, size_t row) {
  std::vector<std::string> cells;
  for (const Table::Column& column : table.columns) {
    if (cells.size() == kMostShown) return absl::StrJoin(cells, ", ") + " and so on";
    const std::string value = column.IsMissingAt(row) ? "null"
                              : column.is_coded()     ? Quote(column.dictionary[column.codes[row]])
                                                      : FormatNumber(column.numbers[row]);
    cells.push_back(absl::StrCat(Printable(column.name), "=", value));
  }
  return absl::StrJoin(cells, ", ");
}

class Judge {
 public:
  Judge(const Predictor& predictor, const Predictions& usual, double tolerance)
      : predictor_(predictor), tolerance_(tolerance) {
    if (predictor.answer_kind() == AnswerKind::kProbabilities) return;
    scale_ = std::numeric_limits<double>::min();
    for (const double output : usual.outputs) scale_ = std::max(scale_, std::abs(output));
  }

  // Returns the number of rows compared.
  absl::StatusOr<size_t> Compare(const AnsweredRows& rows, bool may_refuse) {
    if (rows.table.rows == 0) return 0;
    RETURN_IF_ERROR(CheckShape(rows.answers));
    Batch batch;
    Workspace workspace;
    Predictions ours;
    batch.Fill(predictor_.contract(), rows.table);
    predictor_.Predict(batch, workspace, ours);
    const Findings& findings = batch.findings();
    if (!may_refuse) {
      RETURN_IF_ERROR(findings.Refusal([](size_t row) { return absl::StrCat("row ", row); }));
    }
    size_t compared = 0;
    std::vector<size_t> differing;
    for (size_t row = 0; row < ours.rows; ++row) {
      if (findings.IsRefused(row)) continue;
      ++compared;
      if (!Agrees(rows.answers, ours, row)) differing.push_back(row);
    }
    if (differing.empty()) return compared;
    const size_t first = differing.front();
    return InputError("tabserve differs from the original on ", differing.size(), " of ",
                      Counted(compared, "row"), ", so no version was written. Row ", first, " has ",
                      RowText(rows.table, first), ". The original answers ",
                      AnswerText(rows.answers, first), ", and tabserve ", AnswerText(ours, first),
                      ".");
  }

  double largest_difference() const { return largest_difference_; }

 private:
  absl::Status CheckShape(const Predictions& answers) const {
    const size_t classes = predictor_.classes().size();
    RETURN_IF_ERROR(CheckCount("outputs a row", answers.width, predictor_.answer_width()));
    RETURN_IF_ERROR(CheckCount("labels", answers.labels.size(), classes > 0 ? answers.rows : 0));
    for (const Code label : answers.labels) RETURN_IF_ERROR(CheckIndex("class", label, classes));
    return absl::OkStatus();
  }

  bool Agrees(const Predictions& original, const Predictions& ours, size_t row) {
    for (size_t i = row * ours.width; i < (row + 1) * ours.width; ++i) {
      const double difference = std::abs(ours.outputs[i] - original.outputs[i]) /
                                std::max(scale_, std::abs(original.outputs[i]));
      if (IsMissing(difference) || difference > tolerance_) return false;
      largest_difference_ = std::max(largest_difference_, difference);
    }
    return ours.labels.empty() || ours.labels[row] == original.labels[row];
  }

  std::string AnswerText(const Predictions& answers, size_t row) const {
    const std::string numbers =
        absl::StrJoin(OutputsOf(answers, row).first(std::min(answers.width, kMostShown)), ", ",
                      [](std::string* out, double x) { AppendNumber(x, *out); });
    if (answers.labels.empty()) return numbers;
    return absl::StrCat(Quote(predictor_.classes()[answers.labels[row]]), " (", numbers, ")");
  }

  const Predictor& predictor_;
  double tolerance_;
  double scale_ = 1;
  double largest_difference_ = 0;
};

}  // namespace

absl::StatusOr<Agreement> CheckAgreement(const Predictor& predictor, const AnsweredRows& training,
                                         const AnsweredRows& probes, double tolerance) {
  Judge judge(predictor, training.answers, tolerance);
  Agreement agreement;
  ASSIGN_OR_RETURN(agreement.training_rows,
                   Within("the training rows", judge.Compare(training, /*may_refuse=*/false)));
  ASSIGN_OR_RETURN(agreement.probes, Within("rows made up with nulls, zeros and unseen values",
                                            judge.Compare(probes, /*may_refuse=*/true)));
  agreement.largest_difference = judge.largest_difference();
  return agreement;
}

}  // namespace tabserve
