#include "tabserve/csv/answers.h"

#include "absl/strings/str_cat.h"

namespace tabserve::csv {

void WriteAnswerNames(AnswerKind kind, std::span<const std::string> classes, size_t width,
                      Writer& writer) {
  writer.Text("prediction");
  if (kind == AnswerKind::kValues) return;
  if (width == 1) return writer.Text("score");
  for (const std::string& name : classes) {
    writer.Text(absl::StrCat(kind == AnswerKind::kScores ? "score_" : "probability_", name));
  }
}

void WriteAnswer(const Predictions& predictions, size_t row, std::span<const std::string> classes,
                 Writer& writer) {
  if (!classes.empty()) writer.Text(classes[predictions.labels[row]]);
  for (size_t i = 0; i < predictions.width; ++i)
    writer.Number(predictions.outputs[row * predictions.width + i]);
}

}  // namespace tabserve::csv
