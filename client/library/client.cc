#include "tabserve/client/client.h"

#include "google/protobuf/wrappers.pb.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"

#include "tabserve/base/status.h"
#include "tabserve/client/wire.h"
#include "tabserve/v1/prediction.grpc.pb.h"

namespace tabserve::client {

using Stub = v1::PredictionService::Stub;

struct Client::Connection {
  Options options;
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<Stub> stub;

  void SetDeadline(grpc::ClientContext& context) const {
    context.set_deadline(std::chrono::system_clock::now() + options.timeout);
  }

  // gRPC's own messages do not say which server they are about.
  absl::Status Explain(const grpc::Status& status) const {
    const bool is_silence = status.error_code() == grpc::StatusCode::UNAVAILABLE ||
                            status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED;
    if (!is_silence) return FromGrpc(status);
    return Within("no answer from " + options.server, FromGrpc(status));
  }

  template <typename In, typename Out>
  absl::StatusOr<Out> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const In&, Out*),
                           const In& request) const {
    grpc::ClientContext context;
    SetDeadline(context);
    Out response;
    RETURN_IF_ERROR(Explain((*stub.*method)(&context, request, &response)));
    return response;
  }
};

absl::StatusOr<Client> Client::Create(Options options) {
  ASSIGN_OR_RETURN(const std::shared_ptr<grpc::Channel> channel, OpenChannel(options));
  return Client(std::make_shared<const Connection>(
      Connection{std::move(options), channel, v1::PredictionService::NewStub(channel)}));
}

absl::StatusOr<Predictions> Client::Predict(const Request& request, const Table& table) const {
  RETURN_IF_ERROR(table.Check());
  const Options& options = connection_->options;
  v1::PredictRequest message = StartMessage(request);
  PredictionsBuilder whole;
  size_t begin = 0;
  do {
    const size_t end = table.EndOfPart(begin, options.part_rows, options.part_bytes);
    message.clear_columns();
    table.Encode(begin, end, message);
    absl::StatusOr<v1::PredictResponse> part = connection_->Call(&Stub::Predict, message);
    if (!part.ok() && begin == 0) return part.status();
    if (!part.ok()) {
      return Within(absl::StrCat("in the part whose row 0 is the table's row ", begin),
                    part.status());
    }
    if (RowsIn(*part) != end - begin) {
      return absl::InternalError(
          absl::StrCat("the server answered ", RowsIn(*part), " rows of ", end - begin, "."));
    }
    message.set_version(part->version());
    RETURN_IF_ERROR(whole.Add(*std::move(part)));
    begin = end;
  } while (begin < table.rows());
  return std::move(whole).Finish();
}

Stream Client::OpenStream(std::optional<std::chrono::milliseconds> lifetime) const {
  return Stream(connection_->channel, lifetime);
}

absl::StatusOr<v1::GetModelResponse> Client::GetModel(const std::string& model,
                                                      int64_t version) const {
  v1::GetModelRequest request;
  request.set_model(model);
  request.set_version(version);
  return connection_->Call(&Stub::GetModel, request);
}

absl::StatusOr<v1::ListModelsResponse> Client::ListModels() const {
  return connection_->Call(&Stub::ListModels, v1::ListModelsRequest());
}

absl::Status Client::CheckHealth(const std::string& service) const {
  // These two have the same bytes on the wire as the health protocol's messages, whose generated
  // code would clash with a copy in the caller's program.
  google::protobuf::StringValue request;
  google::protobuf::Int32Value response;
  constexpr int kServing = 1;
  request.set_value(service);

  grpc::ClientContext context;
  connection_->SetDeadline(context);
  grpc::CompletionQueue queue;
  grpc::TemplatedGenericStub<decltype(request), decltype(response)> stub(connection_->channel);
  const auto call =
      stub.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check", request, &queue);
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);

  RETURN_IF_ERROR(connection_->Explain(status));
  if (response.value() == kServing) return absl::OkStatus();
  return absl::UnavailableError(connection_->options.server + " is running, but is not serving.");
}

}  // namespace tabserve::client
