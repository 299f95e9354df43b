#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "tabserve/server/engine/engine.h"
#include "tabserve/server/options.h"
#include "tabserve/server/rpc/lifecycle.h"

namespace tabserve::server {

// A gRPC server on one port, with its threads. Destroying it stops new calls, and gives those in
// flight --drain-timeout to end. What it is started with must outlive it.
class Listener {
 public:
  // Every service, on --listen.
  static absl::StatusOr<std::unique_ptr<Listener>> StartMain(const Options& options,
                                                             const LiveCatalog& catalog,
                                                             const Lifecycle& lifecycle,
                                                             Engine& engine);
  // Health alone, in plaintext, on --health-listen.
  static absl::StatusOr<std::unique_ptr<Listener>> StartHealth(const Options& options,
                                                               const Lifecycle& lifecycle);

  virtual ~Listener() = default;
  virtual int port() const = 0;
};

}  // namespace tabserve::server
