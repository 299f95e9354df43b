#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"

#include "tabserve/client/options.h"
#include "tabserve/client/predictions.h"
#include "tabserve/client/request.h"
#include "tabserve/client/table.h"

namespace tabserve::client {

// Many small tables over one call, answered in order. One thread may send while another receives.
// The server stops reading while its answers wait, so a lone thread must not send far ahead.
//
//   for (const Table& table : tables) stream.Send({.model = "churn"}, table);
//   stream.Close();
//   while (auto answers = stream.Receive()) ...
//   absl::Status ending = stream.Finish();
class Stream {
 public:
  Stream(Stream&&) noexcept;
  // Cancels a stream that was not finished.
  ~Stream();

  // Sends the table as one message. If the stream has ended, Finish says why.
  absl::Status Send(const Request& request, const Table& table);
  // Tells the server that nothing more will be sent.
  void Close();

  // Waits for the answers to the next table, or for its refusal, after which the stream goes on.
  // Empty once the stream has ended.
  std::optional<absl::StatusOr<Predictions>> Receive();

  // Closes the stream, drops the answers that were not received, and returns how it ended. No other
  // call may be running.
  absl::Status Finish();

 private:
  friend class Client;
  struct Call;

  Stream(const std::shared_ptr<grpc::Channel>& channel,
         std::optional<std::chrono::milliseconds> lifetime);

  std::unique_ptr<Call> call_;
};

}  // namespace tabserve::client
