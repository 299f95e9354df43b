#pragma once

#include <string>

#include "absl/status/status.h"
#include "grpc/health/v1/health.grpc.pb.h"

#include "tabserve/server/options.h"
#include "tabserve/server/rpc/lifecycle.h"
#include "tabserve/server/rpc/queue.h"

namespace tabserve::server {

// gRPC's own health service would do, but it says SERVING from its first moment and brings polling
// threads that compete with ours for every request.
class HealthService final
    : public grpc::health::v1::Health::WithAsyncMethod_Watch<grpc::health::v1::Health::Service> {
 public:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  explicit HealthService(const Lifecycle& lifecycle) : lifecycle_(lifecycle) {}

  grpc::Status Check(grpc::ServerContext*, const Request* request, Response* response) override;

  // Has the queue take Watch calls.
  void AcceptWatchers(Queue& queue);

 private:
  class WatchCall;

  Response::ServingStatus StatusOf(const std::string& service) const;

  const Lifecycle& lifecycle_;
};

// Succeeds if a server that was started on this host with these options is ready.
absl::Status Probe(const Options& options);

}  // namespace tabserve::server
