#include "tabserve/server/rpc/listener.h"

#include <algorithm>
#include <future>
#include <limits>
#include <utility>
#include <vector>

#include "grpc/grpc.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"

#include "tabserve/base/status.h"
#include "tabserve/server/rpc/calls.h"
#include "tabserve/server/rpc/health.h"
#include "tabserve/server/rpc/tls.h"

namespace tabserve::server {
namespace {

// What differs between the two ports.
struct Port {
  const char* flag;
  std::string address;
  int threads;
  size_t message_bytes;
  size_t memory_bytes;
  bool allows_compression;
};

void SetBounds(const Port& port, grpc::ServerBuilder& builder) {
  // For the synchronous calls, which describe things.
  constexpr int kMostThreads = 64;
  // gRPC buffers and inflates a whole message before it looks at its size.
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(port.memory_bytes).SetMaxThreads(kMostThreads));
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(std::min<size_t>(port.message_bytes, std::numeric_limits<int>::max())));
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, port.allows_compression);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, port.allows_compression);
}

void SetConnectionRules(const Options& options, grpc::ServerBuilder& builder) {
  // Otherwise a second server shares a port that is in use, without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             options.overload.max_calls_per_connection);
  if (options.max_connection_age_seconds > 0) {
    builder.AddChannelArgument(
        GRPC_ARG_MAX_CONNECTION_AGE_MS,
        std::max(1, static_cast<int>(options.max_connection_age_seconds * 1000)));
  }
  // By default, gRPC hangs up on a client that sends keepalive pings at any useful rate.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  // A client that vanished would otherwise keep its streams, and what they hold, for two hours.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 120'000);
  // Nothing here reads these statistics, and every call would pay for them.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

class GrpcListener final : public Listener {
 public:
  // `support` is null for health alone, and `tls` for plaintext.
  GrpcListener(const Options& options, const Lifecycle& lifecycle,
               std::unique_ptr<CallSupport> support, std::unique_ptr<TlsFiles> tls)
      : options_(options), tls_(std::move(tls)), health_(lifecycle), support_(std::move(support)) {}

  ~GrpcListener() override {
    if (server_ == nullptr) return;
    const std::future<void> shutdown = std::async(std::launch::async, [this] {
      server_->Shutdown(std::chrono::system_clock::now() + Seconds(options_.drain_timeout_seconds));
    });
    // gRPC waits for every client to acknowledge, which an idle one may not do for many seconds.
    bool was_idle = false;
    while (shutdown.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) {
      const bool is_idle = std::ranges::none_of(queues_, &Queue::has_calls);
      if (std::exchange(was_idle, is_idle)) grpc_server_cancel_all_calls(server_->c_server());
    }
    for (const auto& queue : queues_) queue->Stop();
  }

  absl::Status Start(const Port& port, grpc::ServerBuilder& builder) {
    SetBounds(port, builder);
    SetConnectionRules(options_, builder);
    builder.AddListeningPort(
        port.address, tls_ ? tls_->Credentials() : grpc::InsecureServerCredentials(), &port_);
    builder.RegisterService(&health_);
    if (support_)
      builder.RegisterService(&support_->prediction).RegisterService(&support_->inference);
    for (int i = 0; i < port.threads; ++i) {
      queues_.push_back(std::make_unique<Queue>(builder.AddCompletionQueue()));
    }
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::FailedPreconditionError(
          absl::StrCat("cannot listen on ", port.address, " (", port.flag,
                       "): the port is in use, or the address is not this host's."));
    }
    for (const auto& queue : queues_) {
      health_.AcceptWatchers(*queue);
      if (support_) AcceptPredictions(*support_, *queue);
      queue->Start();
    }
    return absl::OkStatus();
  }

  int port() const override { return port_; }

 private:
  const Options& options_;
  std::unique_ptr<TlsFiles> tls_;
  HealthService health_;
  std::vector<std::unique_ptr<Queue>> queues_;
  std::unique_ptr<CallSupport> support_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::StartMain(const Options& options,
                                                              const LiveCatalog& catalog,
                                                              const Lifecycle& lifecycle,
                                                              Engine& engine) {
  // gRPC's bounds are set above ours, since only our refusals name the limit and are counted.
  constexpr size_t kHeadroom = 32 << 20;
  std::unique_ptr<TlsFiles> tls;
  if (!options.tls.certificate.empty()) {
    ASSIGN_OR_RETURN(tls, TlsFiles::Follow(options.tls));
  }
  const Port port = {
      .flag = "--listen",
      .address = options.listen,
      .threads = options.threads,
      .message_bytes = options.limits.request_bytes + kHeadroom,
      .memory_bytes =
          options.overload.max_in_flight_bytes + options.limits.request_bytes + kHeadroom,
      .allows_compression = options.overload.allow_compression,
  };
  std::unique_ptr<CallSupport> support(new CallSupport{
      .prediction = PredictionService(catalog),
      .inference = InferenceService(catalog, lifecycle),
      .dispatcher = Dispatcher(options, engine),
      .lifecycle = lifecycle,
      .max_streams = options.overload.max_streams,
  });
  auto listener =
      std::make_unique<GrpcListener>(options, lifecycle, std::move(support), std::move(tls));
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  RETURN_IF_ERROR(listener->Start(port, builder));
  return listener;
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::StartHealth(const Options& options,
                                                                const Lifecycle& lifecycle) {
  const Port port = {
      .flag = "--health-listen",
      .address = options.health_listen,
      .threads = 1,
      .message_bytes = 4 << 10,
      .memory_bytes = 16 << 20,
      .allows_compression = false,
  };
  // Linking reflection adds it to every server, as a plugin.
  struct WithoutPlugins final : grpc::ServerBuilderOption {
    void UpdateArguments(grpc::ChannelArguments*) override {}
    void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
      plugins->clear();
    }
  };
  auto listener = std::make_unique<GrpcListener>(options, lifecycle, nullptr, nullptr);
  grpc::ServerBuilder builder;
  builder.SetOption(std::make_unique<WithoutPlugins>());
  RETURN_IF_ERROR(listener->Start(port, builder));
  return listener;
}

}  // namespace tabserve::server
