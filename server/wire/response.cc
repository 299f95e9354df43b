#include "tabserve/server/wire/response.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "inference/open_inference.pb.h"
#include "protozero/pbf_writer.hpp"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/server/wire/refusal.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::server {
namespace {

using inference::ModelInferResponse;
using protozero::pbf_writer;
using v1::PredictResponse;

void AddText(pbf_writer& message, int field, absl::string_view text) {
  if (!text.empty()) message.add_bytes(field, text.data(), text.size());
}

absl::string_view BytesOf(const Buffer<double>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)};
}

int NumbersField(AnswerKind kind) {
  if (kind == AnswerKind::kValues) return PredictResponse::kValuesFieldNumber;
  return kind == AnswerKind::kScores ? PredictResponse::kScoresFieldNumber
                                     : PredictResponse::kProbabilitiesFieldNumber;
}

// Calls `take(column, reason, count, first_row)` for each.
template <typename Take>
void ForEachWarning(const Contract& contract, const Result& result, Take take) {
  const std::span<const Findings::Oddities> oddities = result.findings.oddities();
  for (size_t column = 0; column < oddities.size(); ++column) {
    const auto warn = [&](const Tally& tally, absl::string_view reason) {
      if (tally.count == 0) return;
      take(contract.reported_names()[column], reason, tally.count,
           result.RequestRow(tally.first_row));
    };
    warn(oddities[column].unknown, "unknown_category");
    warn(oddities[column].missing, "missing_value");
    warn(oddities[column].out_of_range, "out_of_range");
  }
}

void AppendRefusedRows(size_t rows, const Findings& refusals, std::string& out) {
  const std::span<const Violation> described = refusals.violations();
  PredictResponse one;
  v1::Violation& entry = *one.add_refused_rows();
  for (size_t row = 0; row < rows; ++row) {
    const Findings::Cause* cause = refusals.CauseOf(row);
    if (cause == nullptr) continue;
    const auto found = std::ranges::find_if(described, [&](const Violation& violation) {
      return violation.row == row && violation.reason == cause->reason;
    });
    FillViolation(
        found != described.end() ? *found : Violation{cause->reason, Printable(cause->column), row},
        entry);
    out += one.SerializeAsString();
  }
}

}  // namespace

absl::string_view NumbersOutput(AnswerKind kind) {
  if (kind == AnswerKind::kValues) return kPredictOutput;
  return kind == AnswerKind::kScores ? "decision_function" : "predict_proba";
}

void ResponseWriter::Labels::Add(std::string encoded) {
  sizes_.push_back(encoded.size());
  longest_ = std::max(longest_, encoded.size());
  encoded.append(kChunk, '\0');
  padded_.push_back(std::move(encoded));
}

void ResponseWriter::Labels::Append(std::span<const Code> labels, std::string& out) const {
  const size_t start = out.size();
  out.resize(start + labels.size() * longest_ + kChunk);
  char* next = out.data() + start;
  const std::string* const padded = padded_.data();
  const size_t* const sizes = sizes_.data();
  for (const Code label : labels) {
    const char* const text = padded[label].data();
    const size_t size = sizes[label];
    std::memcpy(next, text, kChunk);
    if (size > kChunk) std::memcpy(next, text, size);
    next += size;
  }
  out.resize(next - out.data());
}

ResponseWriter::ResponseWriter(const std::string& model, int64_t version,
                               const Predictor& predictor)
    : predictor_(predictor) {
  PredictResponse predict;
  predict.set_model(model);
  predict.set_version(version);
  for (const std::string& name : predictor.classes()) {
    predict.add_classes(name);
    PredictResponse label;
    label.add_labels(name);
    label_fields_.Add(label.SerializeAsString());
    const auto size = static_cast<uint32_t>(name.size());
    raw_labels_.Add(std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + name);
  }
  if (predictor.threshold()) predict.set_threshold(*predictor.threshold());
  if (predictor.positive_class()) {
    predict.set_positive_class(predictor.classes()[*predictor.positive_class()]);
  }
  predict_head_ = predict.SerializeAsString();

  ModelInferResponse infer;
  infer.set_model_name(model);
  infer.set_model_version(absl::StrCat(version));
  infer_head_ = infer.SerializeAsString();
}

absl::Status ResponseWriter::CheckAnswerable(const Request& request, const Limits& limits) const {
  const absl::string_view numbers = NumbersOutput(predictor_.answer_kind());
  const std::vector<absl::string_view>& wanted = request.wanted_outputs;
  for (auto name = wanted.begin(); name != wanted.end(); ++name) {
    if (*name != kPredictOutput && *name != numbers) {
      return InputError("the model has no output ", Quote(*name), ". Ask for 'predict'",
                        numbers == kPredictOutput ? "" : " or " + Quote(numbers), ".");
    }
    if (std::find(wanted.begin(), name, *name) != name) {
      return InputError("the output ", Quote(*name), " is asked for twice.");
    }
  }
  const Labels& labels = request.protocol == Protocol::kOpenInference ? raw_labels_ : label_fields_;
  const size_t row_bytes = predictor_.answer_width() * sizeof(double) + labels.longest();
  if (request.rows * row_bytes > limits.response_bytes) {
    return LimitError(absl::StrCat("the answer would take ", row_bytes, " bytes a row"),
                      "--max-response-bytes", limits.response_bytes);
  }
  return absl::OkStatus();
}

void ResponseWriter::Write(const Request& request, const Result& result, std::string& out) const {
  out.clear();
  if (request.protocol == Protocol::kPredict) return WritePredict(request, result, out);
  if (request.protocol == Protocol::kOpenInference) return WriteInfer(request, result, out);
  pbf_writer message(out);
  const pbf_writer wrapper(message, v1::PredictStreamResponse::kResponseFieldNumber);
  WritePredict(request, result, out);
}

void ResponseWriter::WritePredict(const Request& request, const Result& result,
                                  std::string& out) const {
  out += predict_head_;
  pbf_writer message(out);
  AddText(message, PredictResponse::kIdFieldNumber, request.id);
  label_fields_.Append(result.predictions.labels, out);
  AddText(message, NumbersField(predictor_.answer_kind()), BytesOf(result.predictions.outputs));
  ForEachWarning(predictor_.contract(), result,
                 [&](absl::string_view column, absl::string_view reason, size_t count, size_t row) {
                   pbf_writer warning(message, PredictResponse::kWarningsFieldNumber);
                   AddText(warning, v1::Warning::kColumnFieldNumber, column);
                   AddText(warning, v1::Warning::kReasonFieldNumber, reason);
                   warning.add_uint64(v1::Warning::kCountFieldNumber, count);
                   warning.add_uint64(v1::Warning::kFirstRowFieldNumber, row);
                 });
  if (result.refusals != nullptr) AppendRefusedRows(request.rows, *result.refusals, out);
}

void ResponseWriter::WriteInfer(const Request& request, const Result& result,
                                std::string& out) const {
  out += infer_head_;
  pbf_writer message(out);
  AddText(message, ModelInferResponse::kIdFieldNumber, request.id);
  for (const absl::string_view name : request.wanted_outputs) {
    WriteOutput(name, result.predictions, out);
  }
  if (request.wanted_outputs.empty()) {
    WriteOutput(kPredictOutput, result.predictions, out);
    const absl::string_view numbers = NumbersOutput(predictor_.answer_kind());
    if (numbers != kPredictOutput) WriteOutput(numbers, result.predictions, out);
  }

  std::string warnings;
  ForEachWarning(predictor_.contract(), result,
                 [&](absl::string_view column, absl::string_view reason, size_t count, size_t row) {
                   absl::StrAppend(&warnings, warnings.empty() ? "" : "; ", reason, " in '", column,
                                   "': count ", count, ", first row ", row);
                 });
  if (warnings.empty()) return;
  pbf_writer entry(message, ModelInferResponse::kParametersFieldNumber);
  entry.add_string(1, "warnings");
  pbf_writer(entry, 2).add_string(inference::InferParameter::kStringParamFieldNumber, warnings);
}

void ResponseWriter::WriteOutput(absl::string_view name, const Predictions& predictions,
                                 std::string& out) const {
  using Output = ModelInferResponse::InferOutputTensor;
  const bool holds_labels = name != NumbersOutput(predictor_.answer_kind());
  pbf_writer message(out);
  {
    pbf_writer tensor(message, ModelInferResponse::kOutputsFieldNumber);
    AddText(tensor, Output::kNameFieldNumber, name);
    AddText(tensor, Output::kDatatypeFieldNumber, holds_labels ? "BYTES" : "FP64");
    tensor.add_uint64(Output::kShapeFieldNumber, predictions.rows);
    tensor.add_uint64(Output::kShapeFieldNumber, holds_labels ? 1 : predictor_.answer_width());
  }
  constexpr int kRaw = ModelInferResponse::kRawOutputContentsFieldNumber;
  if (predictions.rows == 0) {
    message.add_bytes(kRaw, "");
  } else if (holds_labels) {
    const pbf_writer raw(message, kRaw);
    raw_labels_.Append(predictions.labels, out);
  } else {
    AddText(message, kRaw, BytesOf(predictions.outputs));
  }
}

}  // namespace tabserve::server
