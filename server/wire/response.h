// Answers, written straight to protobuf's wire form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/predictor.h"
#include "tabserve/server/wire/request.h"

namespace tabserve::server {

// What scoring a request gave.
struct Result {
  const Predictions& predictions;
  // Of the answered rows.
  const Findings& findings;
  // For a partial answer, why rows were refused and which were not. Otherwise null and empty.
  const Findings* refusals = nullptr;
  std::span<const size_t> kept_rows;

  // The request's row that an answered one is.
  size_t RequestRow(size_t row) const { return refusals == nullptr ? row : kept_rows[row]; }
};

// The names of a model's Open Inference outputs. A classifier has two.
inline constexpr absl::string_view kPredictOutput = "predict";
absl::string_view NumbersOutput(AnswerKind kind);

// Writes the answers of one version. All that they share is encoded once. Immutable.
class ResponseWriter {
 public:
  // `predictor` must outlive the writer.
  ResponseWriter(const std::string& model, int64_t version, const Predictor& predictor);

  // Fails, before any work is done, if the answer is one that cannot be given.
  absl::Status CheckAnswerable(const Request& request, const Limits& limits) const;

  // Replaces `out` with the response message of the request's protocol.
  void Write(const Request& request, const Result& result, std::string& out) const;

 private:
  // Each class's label, encoded with what comes before it on the wire.
  class Labels {
   public:
    void Add(std::string encoded);
    size_t longest() const { return longest_; }
    void Append(std::span<const Code> labels, std::string& out) const;

   private:
    static constexpr size_t kChunk = 16;
    // Padded to whole chunks, since a copy of fixed size is a single instruction.
    std::vector<std::string> padded_;
    std::vector<size_t> sizes_;
    size_t longest_ = 0;
  };

  void WritePredict(const Request& request, const Result& result, std::string& out) const;
  void WriteInfer(const Request& request, const Result& result, std::string& out) const;
  void WriteOutput(absl::string_view name, const Predictions& predictions, std::string& out) const;

  const Predictor& predictor_;
  std::string predict_head_;
  std::string infer_head_;
  Labels label_fields_;
  Labels raw_labels_;
};

}  // namespace tabserve::server
