#include "tabserve/client/stream.h"

#include <utility>

#include "grpcpp/channel.h"

#include "tabserve/base/status.h"
#include "tabserve/client/wire.h"
#include "tabserve/v1/prediction.grpc.pb.h"

namespace tabserve::client {

struct Stream::Call {
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PredictRequest, v1::PredictStreamResponse>> messages;
  bool is_closed = false;
  std::optional<absl::Status> ending;
};

Stream::Stream(const std::shared_ptr<grpc::Channel>& channel,
               std::optional<std::chrono::milliseconds> lifetime)
    : call_(std::make_unique<Call>()) {
  if (lifetime) call_->context.set_deadline(std::chrono::system_clock::now() + *lifetime);
  call_->messages = v1::PredictionService::NewStub(channel)->PredictStream(&call_->context);
}

Stream::Stream(Stream&&) noexcept = default;

Stream::~Stream() {
  if (call_ == nullptr || call_->ending) return;
  call_->context.TryCancel();
  Finish().IgnoreError();
}

absl::Status Stream::Send(const Request& request, const Table& table) {
  RETURN_IF_ERROR(table.Check());
  if (call_->is_closed) return absl::FailedPreconditionError("the stream has been closed.");
  v1::PredictRequest message = StartMessage(request);
  table.Encode(0, table.rows(), message);
  if (!call_->messages->Write(message)) return absl::UnavailableError("the stream has ended.");
  return absl::OkStatus();
}

void Stream::Close() {
  if (!std::exchange(call_->is_closed, true)) call_->messages->WritesDone();
}

std::optional<absl::StatusOr<Predictions>> Stream::Receive() {
  v1::PredictStreamResponse message;
  if (call_->ending || !call_->messages->Read(&message)) return std::nullopt;
  RETURN_IF_ERROR(StatusOf(message));
  PredictionsBuilder answers;
  RETURN_IF_ERROR(answers.Add(std::move(*message.mutable_response())));
  return std::move(answers).Finish();
}

absl::Status Stream::Finish() {
  if (!call_->ending) {
    Close();
    for (v1::PredictStreamResponse dropped; call_->messages->Read(&dropped);) continue;
    call_->ending = FromGrpc(call_->messages->Finish());
  }
  return *call_->ending;
}

}  // namespace tabserve::client
