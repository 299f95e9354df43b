#include "tabserve/server/engine/request_log.h"

#include <unistd.h>

#include <filesystem>
#include <utility>

#include "nlohmann/json.hpp"
#include "spdlog/logger.h"
#include "spdlog/sinks/rotating_file_sink.h"

#include "tabserve/base/files.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve::server {
namespace {

using Json = nlohmann::json;

// The cells of a batch, as a request would give them.
class Cells {
 public:
  Cells(const Contract& contract, const Batch& batch) : contract_(contract), batch_(batch) {
    for (const Batch::UnknownValue& value : batch.unknown_values()) {
      unknown_[{value.column, value.row}] = value.text;
    }
  }

  Json Row(size_t row) const {
    Json cells = Json::object();
    for (int column = 0; column < contract_.columns().size(); ++column) {
      cells[contract_.columns()[column].name] = Cell(column, row);
    }
    return cells;
  }

 private:
  Json Cell(int column, size_t row) const {
    const Contract::Column& rules = contract_.columns()[column];
    if (rules.type == ColumnType::kCategory) {
      const Code code = batch_.cells<Code>(column)[row];
      if (code >= 0) return (*rules.categories.values())[code];
      const auto found = unknown_.find({column, row});
      return found == unknown_.end() ? Json() : Json(std::string(found->second));
    }
    if (rules.type == ColumnType::kText) {
      const absl::string_view text = batch_.cells<absl::string_view>(column)[row];
      return IsMissing(text) ? Json() : Json(std::string(text));
    }
    const double number = batch_.cells<double>(column)[row];
    if (IsMissing(number)) return nullptr;
    return rules.type == ColumnType::kDatetime ? Json(FormatDatetime(number)) : Json(number);
  }

  const Contract& contract_;
  const Batch& batch_;
  absl::flat_hash_map<std::pair<int, size_t>, absl::string_view> unknown_;
};

void SetAnswer(const Predictor& predictor, const Predictions& predictions, size_t row, Json& line) {
  const double* outputs = predictions.outputs.data() + row * predictions.width;
  if (predictor.answer_kind() == AnswerKind::kValues) {
    line["prediction"] = *outputs;
    return;
  }
  line["prediction"] = predictor.classes()[predictions.labels[row]];
  line[predictor.answer_kind() == AnswerKind::kScores ? "scores" : "probabilities"] =
      std::vector(outputs, outputs + predictions.width);
}

}  // namespace

absl::Status RequestLog::Prepare(const RequestLogOptions& options) {
  if (options.folder.empty()) return absl::OkStatus();
  std::error_code ignored;
  std::filesystem::create_directories(options.folder, ignored);
  if (access((options.folder + "/").c_str(), W_OK) == 0) return absl::OkStatus();
  return FileError("write the request log in", options.folder);
}

spdlog::logger& RequestLog::FileOf(const std::string& model) {
  std::shared_ptr<spdlog::logger>& file = files_[model];
  const std::string path = std::filesystem::path(options_.folder) / model / "requests.jsonl";
  // Whoever collects the file may have moved it away.
  if (file && access(path.c_str(), F_OK) == 0) return *file;
  file = std::make_shared<spdlog::logger>(
      model, std::make_shared<spdlog::sinks::rotating_file_sink_st>(path, options_.max_bytes, 1));
  file->set_pattern("%v");
  file->set_error_handler([this](const std::string& error) { Report(error); });
  return *file;
}

void RequestLog::Write(const Model& model, const Version& version, const Scorer& scorer) {
  constexpr size_t kLongestId = 256;
  const Cells cells(version.predictor().contract(), scorer.batch());
  Json line = {{"time", Timestamp()},
               {"model", model.name()},
               {"version", version.number()},
               {"id", Printable(scorer.request().id, kLongestId)}};
  try {
    spdlog::logger& file = FileOf(model.name());
    for (size_t row = 0; row < scorer.batch().rows(); ++row) {
      line["row"] = cells.Row(row);
      SetAnswer(version.predictor(), scorer.result().predictions, row, line);
      file.log(spdlog::level::info,
               spdlog::string_view_t(line.dump(-1, ' ', false, Json::error_handler_t::replace)));
    }
    file.flush();
  } catch (const spdlog::spdlog_ex& error) {
    Report(error.what());
  }
}

void RequestLog::Report(const std::string& error) {
  if (errors_.Admit(Clock::now())) Log(Level::kError, "request_log_failed", {{"error", error}});
}

}  // namespace tabserve::server
