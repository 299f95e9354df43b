#pragma once

#include <functional>
#include <memory>

#include "tabserve/server/engine/byte_budget.h"
#include "tabserve/server/engine/request_log.h"
#include "tabserve/server/engine/scorer.h"
#include "tabserve/server/engine/worker_pool.h"
#include "tabserve/server/options.h"

namespace tabserve::server {

// What may follow an answer: scoring the request with the shadow, and writing it to the request
// log. Both decode a copy of the request again, on a thread that yields to all others, and are
// dropped when that thread falls behind. Thread-safe.
class Afterwork {
 public:
  explicit Afterwork(const Options& options);

  // `answered` has just answered a request with `version`, which is one of the model's.
  void Offer(const std::shared_ptr<const Model>& model, const Version& version,
             const Scorer& answered);

 private:
  // Runs `work` later, with a scorer that has parsed the request. False if it is dropped.
  bool Defer(const Request& request, size_t other_bytes, std::function<void(Scorer&)> work);
  void OfferToShadow(const std::shared_ptr<const Model>& model, const Version& version,
                     const Scorer& answered);

  const Limits limits_;
  const double shadow_tolerance_;
  const double log_sample_;
  RequestLog log_;
  ByteBudget budget_;
  WorkerPool worker_;
};

}  // namespace tabserve::server
