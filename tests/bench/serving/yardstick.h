// What the two yardstick servers share: one method, one completion queue, one thread.
#pragma once

#include <malloc.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/impl/rpc_service_method.h"
#include "grpcpp/support/async_unary_call.h"

namespace tabserve::bench {

inline constexpr char kInferMethod[] = "/inference.GRPCInferenceService/ModelInfer";

// A registered method whose messages stay bytes, which is gRPC's cheapest kind.
class RawService : public grpc::Service {
 public:
  explicit RawService(const char* method) {
    using grpc::internal::RpcMethod;
    AddMethod(new grpc::internal::RpcServiceMethod(method, RpcMethod::NORMAL_RPC, nullptr));
    MarkMethodRaw(0);
  }
  using Service::RequestAsyncUnary;
};

// Serves on a free loopback port until it is killed. `answer` fills in the response to a request.
template <typename Answer>
void Serve(const char* method, Answer answer) {
  struct Call {
    grpc::ServerContext context;
    grpc::ByteBuffer request;
    grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> writer{&context};
    bool is_answered = false;
  };
  // As in tabserve-server: Debian's Abseil would otherwise track the order of gRPC's locks.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Large messages then reuse their memory, and cost no page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  RawService service(method);
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.SetMaxReceiveMessageSize(64 << 20);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();

  const auto await_call = [&](std::optional<Call>& slot) {
    Call& call = slot.emplace();
    service.RequestAsyncUnary(0, &call.context, &call.request, &call.writer, queue.get(),
                              queue.get(), &slot);
  };
  std::vector<std::optional<Call>> slots(64);
  for (std::optional<Call>& slot : slots) await_call(slot);
  // In the form of tabserve-server's own line.
  std::fprintf(stderr, "{\"event\":\"ready\",\"listen\":\"127.0.0.1:%d\"}\n", port);

  void* tag = nullptr;
  for (bool ok = false; queue->Next(&tag, &ok);) {
    auto& slot = *static_cast<std::optional<Call>*>(tag);
    if (slot->is_answered || !ok) {
      await_call(slot);
      continue;
    }
    grpc::ByteBuffer response;
    const grpc::Status status = answer(slot->request, response);
    slot->is_answered = true;
    slot->writer.Finish(response, status, tag);
  }
}

}  // namespace tabserve::bench
