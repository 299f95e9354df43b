// A load generator: it keeps a number of calls in flight, or starts them at a set rate.
#pragma once

#include <chrono>
#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/client/options.h"

namespace tabserve::client {

inline constexpr char kPredictMethod[] = "/tabserve.v1.PredictionService/Predict";
inline constexpr char kPredictStreamMethod[] = "/tabserve.v1.PredictionService/PredictStream";

struct Load {
  // With kPredictStreamMethod, a "call" is a message on one stream.
  std::string method = kPredictMethod;
  // Serialized ahead of time, and sent in turn. Not empty.
  std::vector<std::string> requests;
  size_t in_flight = 32;
  // If positive, calls start at this many a second, as far as `in_flight` allows. Not for a stream.
  double rate = 0;
  // No call starts once either of these is reached.
  double seconds = 5;
  size_t max_calls = std::numeric_limits<size_t>::max();
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
};

struct LoadReport {
  double seconds = 0;
  // In seconds, for each call that was answered. Ascending.
  std::vector<float> latencies;
  size_t failures = 0;
  absl::Status first_failure;

  size_t answered() const { return latencies.size(); }
  // The latency that `percent` of the answered calls stayed within, or 0 if there were none.
  double Percentile(double percent) const;
};

// Runs on the calling thread.
LoadReport RunLoad(const std::shared_ptr<grpc::Channel>& channel, const Load& load);

}  // namespace tabserve::client
