#include "tabserve/client/wire.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "tabserve/base/status.h"

namespace tabserve::client {
namespace {

size_t AnsweredRowsIn(const v1::PredictResponse& response) {
  return response.classes().empty() ? response.values_size() : response.labels_size();
}

template <typename Cells, typename T>
void MoveInto(Cells* cells, std::vector<T>& out) {
  out.insert(out.end(), std::make_move_iterator(cells->begin()),
             std::make_move_iterator(cells->end()));
}

// Gives each refused row a place among the row-major `cells` of the answered ones.
template <typename T>
void MakeRoom(const Predictions& whole, size_t width, const T& filler, std::vector<T>& cells) {
  std::vector<T> spread(whole.rows * width, filler);
  auto refused = whole.refused_rows.begin();
  auto next = cells.begin();
  for (size_t row = 0; row < whole.rows; ++row) {
    if (refused != whole.refused_rows.end() && refused->row == row) {
      ++refused;
    } else {
      std::move(next, next + width, spread.begin() + row * width);
      next += width;
    }
  }
  cells = std::move(spread);
}

}  // namespace

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::Status StatusOf(const v1::PredictStreamResponse& message) {
  if (message.has_response()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(message.error().code());
  return {code == absl::StatusCode::kOk ? absl::StatusCode::kUnknown : code,
          message.error().message()};
}

v1::PredictRequest StartMessage(const Request& request) {
  v1::PredictRequest message;
  message.set_model(request.model);
  message.set_version(request.version);
  message.set_id(request.id);
  message.set_partial(request.partial);
  return message;
}

size_t RowsIn(const v1::PredictResponse& response) {
  return AnsweredRowsIn(response) + response.refused_rows_size();
}

absl::Status PredictionsBuilder::CheckShape(const v1::PredictResponse& part) const {
  const size_t classes = part.classes_size();
  const size_t answered = AnsweredRowsIn(part);
  const bool has_scores = !part.scores().empty() || !whole_.scores.empty();
  const size_t score_width = classes == 2 ? 1 : classes;
  bool fits = part.probabilities_size() == (has_scores ? 0 : answered * classes) &&
              part.scores_size() == (has_scores ? answered * score_width : 0) &&
              part.labels_size() + part.values_size() == answered &&
              (!has_scores || whole_.probabilities.empty()) &&
              (is_empty_ || classes == whole_.classes.size());
  int64_t last = -1;
  for (const v1::Violation& refused : part.refused_rows()) {
    fits = fits && refused.row() > last && refused.row() < RowsIn(part);
    last = refused.row();
  }
  if (fits) return absl::OkStatus();
  return absl::InternalError("the sizes in the server's answer disagree with one another.");
}

void PredictionsBuilder::AddWarning(const v1::Warning& warning) {
  const auto [known, is_new] =
      warning_positions_.try_emplace({warning.column(), warning.reason()}, whole_.warnings.size());
  if (!is_new) {
    whole_.warnings[known->second].count += warning.count();
    return;
  }
  whole_.warnings.push_back({warning.column(), warning.reason(),
                             static_cast<size_t>(warning.count()),
                             whole_.rows + warning.first_row()});
}

absl::Status PredictionsBuilder::Add(v1::PredictResponse part) {
  RETURN_IF_ERROR(CheckShape(part));
  if (std::exchange(is_empty_, false)) {
    whole_.version = part.version();
    whole_.id = part.id();
    whole_.classes.assign(part.classes().begin(), part.classes().end());
    whole_.positive_class = part.positive_class();
    if (part.has_threshold()) whole_.threshold = part.threshold();
  }
  for (const v1::Warning& warning : part.warnings()) AddWarning(warning);
  for (const v1::Violation& refused : part.refused_rows()) {
    whole_.refused_rows.push_back(
        {whole_.rows + refused.row(), refused.column(), refused.reason(), refused.description()});
  }
  whole_.rows += RowsIn(part);
  MoveInto(part.mutable_labels(), whole_.labels);
  MoveInto(part.mutable_probabilities(), whole_.probabilities);
  MoveInto(part.mutable_scores(), whole_.scores);
  MoveInto(part.mutable_values(), whole_.values);
  return absl::OkStatus();
}

Predictions PredictionsBuilder::Finish() && {
  if (whole_.refused_rows.empty()) return std::move(whole_);
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const size_t answered = std::max<size_t>(whole_.rows - whole_.refused_rows.size(), 1);
  const bool has_classes = !whole_.classes.empty();
  MakeRoom(whole_, has_classes ? 1 : 0, std::string(), whole_.labels);
  MakeRoom(whole_, has_classes ? 0 : 1, kNan, whole_.values);
  MakeRoom(whole_, whole_.probabilities.size() / answered, kNan, whole_.probabilities);
  MakeRoom(whole_, whole_.scores.size() / answered, kNan, whole_.scores);
  return std::move(whole_);
}

}  // namespace tabserve::client
