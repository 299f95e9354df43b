// What the tests of the running server share. They speak to it through generated stubs alone.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "google/protobuf/text_format.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "grpcpp/client_context.h"
#include "grpcpp/security/credentials.h"
#include "inference/open_inference.grpc.pb.h"

#include "tabserve/v1/prediction.grpc.pb.h"
#include "tests/support/server.h"
#include "tests/support/status_matchers.h"
#include "tests/support/toy_model.h"

namespace tabserve::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using Health = grpc::health::v1::HealthCheckResponse;
using Stream = grpc::ClientReaderWriter<v1::PredictRequest, v1::PredictStreamResponse>;

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::logic_error(text);
  return message;
}

// The text format on one line. Newer releases of Protobuf add random marks to a debug string.
std::string OneLine(const google::protobuf::Message& message);

absl::Status FromGrpc(const grpc::Status& status);

// A repeated field, for comparing.
template <typename Repeated>
auto Listed(const Repeated& values) {
  return std::vector(values.begin(), values.end());
}

// A connection of its own to a server.
class Connection {
 public:
  explicit Connection(const std::string& address,
                      const std::shared_ptr<grpc::ChannelCredentials>& credentials =
                          grpc::InsecureChannelCredentials(),
                      grpc::ChannelArguments arguments = {});

  template <typename Stub, typename Request, typename Response>
  static absl::StatusOr<Response> Call(Stub& stub,
                                       grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                    const Request&, Response*),
                                       const std::type_identity_t<Request>& request = {}) {
    grpc::ClientContext context;
    Response response;
    RETURN_IF_ERROR(FromGrpc((stub.*method)(&context, request, &response)));
    return response;
  }

  absl::StatusOr<v1::PredictResponse> Predict(const v1::PredictRequest& request);
  absl::StatusOr<inference::ModelInferResponse> Infer(const inference::ModelInferRequest& request);
  absl::StatusOr<v1::GetModelResponse> GetModel(const std::string& model, int64_t version = 0);
  absl::StatusOr<Health::ServingStatus> Check(const std::string& service = "");
  // The version that answers a routed request to the toy model, or 0 if none does.
  int64_t AnsweringVersion(const std::string& id = "");

  std::shared_ptr<grpc::Channel> channel;
  v1::PredictionService::Stub prediction{channel};
  inference::GRPCInferenceService::Stub open_inference{channel};
  grpc::health::v1::Health::Stub health{channel};
};

// A repository whose model "toy" has version 1, live. Version N has the intercept N - 1.
class ToyRepository {
 public:
  ToyRepository();

  const std::string& path() const { return folder_.path(); }
  // Both replace the file in one step.
  void Add(int version) const { Put(version, FileBytes(ToyModel(version - 1))); }
  void Put(int version, const std::string& bytes) const;
  void Route(const std::string& yaml) const;

 private:
  TempFolder folder_;
};

// Ordinary, varied rows for the toy model, in each form.
v1::PredictRequest ToyColumns(size_t rows);
v1::PredictRequest ToyRows(size_t rows);
inference::ModelInferRequest ToyTensors(size_t rows);
// The probability of "yes" for such a row, worked out here.
double ToyProbability(size_t row, int version = 1);

v1::Column& ColumnOf(v1::PredictRequest& request, const std::string& name);
google::protobuf::Value& CellOf(v1::PredictRequest& request, int row, const std::string& name);

// A request in the column form, as raw tensors.
inference::ModelInferRequest AsTensors(const v1::PredictRequest& request);
std::string RawTexts(const std::vector<std::string>& texts);
template <typename T>
std::string RawNumbers(const std::vector<T>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)};
}

// The toy model being served.
class ServedToy : public ::testing::Test {
 protected:
  ToyRepository models_;
  Server server_{models_.path()};
  Connection connection_{server_.address()};
};

}  // namespace tabserve::testing
