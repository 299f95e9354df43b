#pragma once

#include <atomic>
#include <cstdint>

#include "tabserve/server/models/catalog.h"

namespace tabserve::server {

// Where the server is on its way to stopping. Thread-safe.
class Lifecycle {
 public:
  enum class Phase : uint8_t {
    kServing,
    // It reports not ready, but takes calls while load balancers catch up.
    kDraining,
    // It takes no new calls, and long ones should end.
    kClosing,
  };

  explicit Lifecycle(const LiveCatalog& catalog) : catalog_(catalog) {}

  void Enter(Phase phase) { phase_ = phase; }
  bool is_ready() const { return phase_ == Phase::kServing && !catalog_.Get()->models.empty(); }
  bool is_closing() const { return phase_ == Phase::kClosing; }

 private:
  const LiveCatalog& catalog_;
  std::atomic<Phase> phase_ = Phase::kServing;
};

}  // namespace tabserve::server
