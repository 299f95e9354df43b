// The calls that predict.
#pragma once

#include <atomic>
#include <cstddef>

#include "tabserve/server/rpc/dispatcher.h"
#include "tabserve/server/rpc/lifecycle.h"
#include "tabserve/server/rpc/queue.h"
#include "tabserve/server/rpc/services.h"

namespace tabserve::server {

// What the calls of all queues share. It outlives them.
struct CallSupport {
  PredictionService prediction;
  InferenceService inference;
  Dispatcher dispatcher;
  const Lifecycle& lifecycle;
  const size_t max_streams;
  std::atomic<size_t> open_streams = 0;
};

// Has the queue take Predict, PredictStream and ModelInfer calls.
void AcceptPredictions(CallSupport& support, Queue& queue);

}  // namespace tabserve::server
