#include "tabserve/server/engine/scorer.h"

#include "tabserve/base/status.h"
#include "tabserve/server/wire/refusal.h"

namespace tabserve::server {

Scorer& Scorer::OfThisThread() {
  thread_local Scorer scorer;
  return scorer;
}

absl::Status Scorer::Parse(Protocol protocol, absl::string_view bytes, const Limits& limits) {
  refusals_ = nullptr;
  return ParseRequest(protocol, bytes, limits, request_);
}

absl::Status Scorer::Score(const Model& model, const Version& version, const Limits& limits,
                           size_t unknown_values_kept) {
  refusals_ = nullptr;
  kept_rows_.clear();
  const Predictor& predictor = version.predictor();
  RETURN_IF_ERROR(version.writer().CheckAnswerable(request_, limits));
  RETURN_IF_ERROR(filler_.Fill(
      {request_, predictor.contract(), model.known_columns(), limits, unknown_values_kept},
      batch_));

  const Findings& findings = batch_.findings();
  const bool answers_in_part = request_.partial && !findings.refused_whole();
  if (!findings.refused() || answers_in_part) predictor.Predict(batch_, workspace_, predictions_);
  if (!findings.refused()) return absl::OkStatus();
  if (answers_in_part) {
    AnswerGoodRows(predictor);
    return absl::OkStatus();
  }
  refusals_ = &findings;
  return RefusalOf(findings);
}

// Only the steps can find some bad rows, so all had to be scored once. Scoring the good ones again
// leaves predictions, warnings and counts just as if they had been sent alone.
void Scorer::AnswerGoodRows(const Predictor& predictor) {
  refusals_of_partial_answer_ = batch_.findings();
  refusals_ = &refusals_of_partial_answer_;
  for (size_t row = 0; row < batch_.rows(); ++row) {
    if (!refusals_->IsRefused(row)) kept_rows_.push_back(row);
  }
  batch_.KeepRows(kept_rows_);
  predictor.Predict(batch_, workspace_, predictions_);
}

}  // namespace tabserve::server
