// Any bytes, as a request of each protocol. Whatever the generated parser accepts must be answered
// as that parser's own encoding of it is, and every answer must be one that a client can read.
#include <algorithm>

#include "absl/strings/match.h"
#include "inference/open_inference.pb.h"

#include "tabserve/base/text.h"
#include "tabserve/server/engine/scorer.h"
#include "tabserve/server/wire/refusal.h"
#include "tabserve/v1/prediction.pb.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/toy_model.h"

namespace tabserve::testing {
namespace {

using server::Protocol;

constexpr server::Limits kLimits = {.cell_bytes = 300, .rows = 500, .columns = 12};

const server::Model& Toy() {
  static const server::Model model(
      "toy", {server::Version::Create("toy", 1, DecodeArtifact(FileBytes(ToyModel())).value(), {})
                  .value()});
  return model;
}

struct Outcome {
  absl::Status status;
  std::string response;
  // In a row, the generated parser keeps the last of two equal keys, and we refuse them.
  bool has_repeated_column = false;
};

Outcome Answer(Protocol protocol, const std::string& bytes) {
  std::vector<char> padded(bytes.size() + kTextPadding, '\x22');
  std::ranges::copy(bytes, padded.begin());
  const server::Version& version = *Toy().roles().live;
  server::Scorer& scorer = server::Scorer::OfThisThread();
  Outcome outcome{scorer.Parse(protocol, {padded.data(), bytes.size()}, kLimits)};
  if (outcome.status.ok()) outcome.status = scorer.Score(Toy(), version, kLimits, 4);
  Require(IsUtf8(outcome.status.message()), "a refusal is valid UTF-8");
  if (const Findings* refusals = scorer.refusals()) {
    Require(!server::TrailerOf(*refusals).status.ok(), "a violation is a refusal");
    outcome.has_repeated_column = std::ranges::count(refusals->causes(), Violation::kRepeatedColumn,
                                                     &Findings::Cause::reason) > 0;
  }
  if (!outcome.status.ok()) return outcome;
  version.writer().Write(scorer.request(), scorer.result(), outcome.response);
  version.drift().Observe(scorer.batch(), server::Clock::now());
  return outcome;
}

std::string Essence(v1::PredictResponse response) {
  Require(
      response.probabilities_size() == 2 * response.labels_size() &&
          std::ranges::all_of(response.probabilities(), [](double p) { return p >= 0 && p <= 1; }),
      "each answered row has its probabilities");
  // Which of a row's problems comes first depends on the order of its keys.
  for (v1::Violation& refused : *response.mutable_refused_rows()) {
    const int64_t row = refused.row();
    refused.Clear();
    refused.set_row(row);
  }
  return response.SerializeAsString();
}

std::string Essence(const inference::ModelInferResponse& response) {
  Require(response.outputs_size() == response.raw_output_contents_size(), "each output has data");
  return response.SerializeAsString();
}

template <typename Request, typename Response>
void Check(Protocol protocol, const std::string& bytes) {
  const auto essence = [](const Outcome& outcome) {
    Response response;
    Require(response.ParseFromString(outcome.response), "an answer can be parsed");
    return Essence(response);
  };
  const Outcome outcome = Answer(protocol, bytes);
  const std::string answer = essence(outcome);
  Request request;
  if (!request.ParseFromString(bytes) || outcome.has_repeated_column) return;
  request.DiscardUnknownFields();
  const std::string plain = request.SerializeAsString();
  // What the generated parser dropped may be past a limit, or a group, which proto3 does not have.
  if (plain.size() != bytes.size() && (absl::IsResourceExhausted(outcome.status) ||
                                       absl::StrContains(outcome.status.message(), "protobuf"))) {
    return;
  }
  const Outcome expected = Answer(protocol, plain);
  Require(outcome.status.code() == expected.status.code(), "both encodings get one status");
  Require(answer == essence(expected), "both encodings get one answer");
}

}  // namespace
}  // namespace tabserve::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tabserve::server::Protocol;
  using tabserve::testing::Check;
  const std::string bytes(data, data + size);
  Check<tabserve::v1::PredictRequest, tabserve::v1::PredictResponse>(Protocol::kPredict, bytes);
  Check<inference::ModelInferRequest, inference::ModelInferResponse>(Protocol::kOpenInference,
                                                                     bytes);
  return 0;
}
