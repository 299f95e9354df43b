// The C++ client. docs/client.md has the whole of it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "tabserve/client/options.h"
#include "tabserve/client/predictions.h"
#include "tabserve/client/request.h"
#include "tabserve/client/stream.h"
#include "tabserve/client/table.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::client {

// Create one and keep it. Its copies share its connections, and any number of threads may call it
// at once. A failed call has the server's status code and message.
//
//   absl::StatusOr<Client> client = Client::Create({.server = "127.0.0.1:8001"});
//   absl::StatusOr<Predictions> answers = client->Predict({.model = "churn"}, table);
class Client {
 public:
  // Does not connect yet, so it succeeds with no server running.
  static absl::StatusOr<Client> Create(Options options);

  // Sends a large table in parts, all to the version that answered the first.
  absl::StatusOr<Predictions> Predict(const Request& request, const Table& table) const;

  // `lifetime` bounds the whole stream; `Options::timeout` does not apply to it.
  Stream OpenStream(std::optional<std::chrono::milliseconds> lifetime = std::nullopt) const;

  // Version 0 is the live one.
  absl::StatusOr<v1::GetModelResponse> GetModel(const std::string& model,
                                                int64_t version = 0) const;
  absl::StatusOr<v1::ListModelsResponse> ListModels() const;

  // OK if gRPC's health service says that `service` is serving. The empty name is the whole server.
  absl::Status CheckHealth(const std::string& service = "") const;

 private:
  struct Connection;

  explicit Client(std::shared_ptr<const Connection> connection)
      : connection_(std::move(connection)) {}

  std::shared_ptr<const Connection> connection_;
};

}  // namespace tabserve::client
