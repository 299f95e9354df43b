#pragma once

#include <functional>

#include "absl/status/status.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"

#include "tabserve/server/engine/byte_budget.h"
#include "tabserve/server/engine/engine.h"
#include "tabserve/server/engine/worker_pool.h"

namespace tabserve::server {

grpc::Status ToGrpc(const absl::Status& status, const std::string& details = "");

// One request and its answer.
struct Exchange {
  Arrival arrival;
  grpc::ByteBuffer request;
  grpc::Status status;
  grpc::ByteBuffer response;
  // Of the bytes in flight. Keep it until the response has been sent.
  ByteBudget::Share share;
};

// Decides where a request is answered: a quick one on the thread that received it, and any other by
// a worker, so that it holds up no quick ones. Thread-safe.
class Dispatcher {
 public:
  // `engine` must outlive the dispatcher.
  Dispatcher(const Options& options, Engine& engine);

  // Returns true if the exchange is answered or refused already. Otherwise a worker calls `done`
  // once it is.
  bool Dispatch(Exchange& exchange, std::function<void()> done);

 private:
  void AnswerOnWorker(Exchange& exchange);
  bool Answer(Exchange& exchange, Engine::Patience patience);
  void Refuse(Exchange& exchange, const absl::Status& status);

  Engine& engine_;
  ByteBudget in_flight_;
  WorkerPool workers_;
};

}  // namespace tabserve::server
