#pragma once

#include <atomic>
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

  // Whether an answer that has a share, and has waited since then to be sent, should be given up
  // because others need the room.
  bool IsInTheWay(Clock::time_point since) const {
    return last_shortage_.load() - since > send_timeout_;
  }

 private:
  bool AnswerIfQuick(Exchange& exchange);
  void AnswerOnWorker(Exchange& exchange);
  bool Answer(Exchange& exchange, Engine::Patience patience);
  void Refuse(Exchange& exchange, const absl::Status& status);
  void RefuseForLackOfRoom(Exchange& exchange);

  Engine& engine_;
  ByteBudget in_flight_;
  const Clock::duration send_timeout_;
  std::atomic<Clock::time_point> last_shortage_;
  WorkerPool workers_;
};

}  // namespace tabserve::server
