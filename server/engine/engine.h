#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/server/clock.h"
#include "tabserve/server/engine/afterwork.h"
#include "tabserve/server/engine/scorer.h"
#include "tabserve/server/log.h"
#include "tabserve/server/models/catalog.h"
#include "tabserve/server/options.h"

namespace tabserve::server {

// What is known of a request besides its bytes.
struct Arrival {
  Protocol protocol = Protocol::kPredict;
  Clock::time_point received;
  std::chrono::system_clock::time_point deadline = std::chrono::system_clock::time_point::max();
};

// Reuse one to avoid allocation.
struct Reply {
  // Always OK on a stream, where a refusal is a message.
  absl::Status status;
  // For a refusal, the grpc-status-details-bin trailer, if any. Otherwise the response message.
  std::string bytes;
};

// Turns requests into replies, and counts and logs each once. It knows nothing of gRPC.
// Thread-safe.
class Engine {
 public:
  enum class Patience : uint8_t { kQuickAndSmallOnly, kQuickOnly, kAny };

  // About the most that a small answer takes.
  static constexpr size_t kSmallAnswerBytes = 64 << 10;

  // `catalog` must outlive the engine.
  Engine(const Options& options, const LiveCatalog& catalog)
      : limits_(options.limits), catalog_(catalog), afterwork_(options) {}

  // Whether a request of this size could be quick, before any of it is read.
  static bool MayBeQuick(size_t bytes);

  // `padded` is followed by kTextPadding readable bytes. Returns false, having done nothing, if the
  // request takes more than `patience` allows.
  bool Answer(const Arrival& arrival, absl::string_view padded, Patience patience, Reply& reply);

  // Refuses a request that will not be scored. `padded` tells whom to count it under, and may be
  // empty.
  void Refuse(const Arrival& arrival, absl::string_view padded, const absl::Status& status,
              Reply& reply);

  const Limits& limits() const { return limits_; }
  // The counts of requests that reached no model.
  const Counters& unrouted() const { return unrouted_; }

 private:
  // Both are null if the request reached no model.
  struct Target {
    std::shared_ptr<const Model> model;
    const Version* version = nullptr;
  };

  absl::Status Open(const Arrival& arrival, absl::string_view padded, Scorer& scorer,
                    Target& target) const;
  absl::Status Score(const Target& target, Scorer& scorer, Reply& reply) const;
  void RecordAnswer(const Arrival& arrival, const Target& target, const Scorer& scorer);
  void RecordRefusal(const Arrival& arrival, const Target& target, const Findings* refusals,
                     absl::StatusCode code);

  const Limits limits_;
  const LiveCatalog& catalog_;
  Counters unrouted_;
  RateLimit refusal_lines_;
  Afterwork afterwork_;
};

}  // namespace tabserve::server
