#include "tabserve/server/rpc/health.h"

#include <chrono>

#include "grpcpp/create_channel.h"

#include "tabserve/base/status.h"

namespace tabserve::server {

class HealthService::WatchCall final : public Call {
 public:
  WatchCall(HealthService& service, Queue& queue) : Call(queue), service_(service) {
    context_.AsyncNotifyWhenDone(&done_);
    service.RequestWatch(&context_, &request_, &writer_, queue.events(), queue.events(), &arrived_);
  }

 private:
  void OnArrived(bool ok) {
    // gRPC reports the end only of a call that began.
    if (!ok) is_done_ = true;
    if (ok) {
      new WatchCall(service_, queue());
      StartTicking();
    }
    OnSent(ok);
  }

  void OnSent(bool /*ok*/) {
    is_busy_ = false;
    if (is_done_) {
      delete this;
    } else {
      Tick();
    }
  }

  void OnDone(bool /*ok*/) {
    is_done_ = true;
    if (!is_busy_) delete this;
  }

  void Tick() override {
    if (is_busy_ || is_finished_) return;
    if (const auto status = service_.StatusOf(request_.service()); status != response_.status()) {
      is_busy_ = true;
      response_.set_status(status);
      writer_.Write(response_, &sent_);
    } else if (service_.lifecycle_.is_closing()) {
      is_busy_ = is_finished_ = true;
      writer_.Finish({grpc::StatusCode::UNAVAILABLE, "the server is shutting down."}, &sent_);
    }
  }

  HealthService& service_;
  grpc::ServerContext context_;
  grpc::ServerAsyncWriter<Response> writer_{&context_};
  Request request_;
  // The last one sent.
  Response response_;
  bool is_busy_ = true;
  bool is_finished_ = false;
  bool is_done_ = false;
  Tag arrived_ = Tag::To<&WatchCall::OnArrived>(this);
  Tag sent_ = Tag::To<&WatchCall::OnSent>(this);
  Tag done_ = Tag::To<&WatchCall::OnDone>(this);
};

void HealthService::AcceptWatchers(Queue& queue) { new WatchCall(*this, queue); }

HealthService::Response::ServingStatus HealthService::StatusOf(const std::string& service) const {
  if (service == "liveness") return Response::SERVING;
  if (service.empty() || service == "readiness" || service == "tabserve.v1.PredictionService" ||
      service == "inference.GRPCInferenceService") {
    return lifecycle_.is_ready() ? Response::SERVING : Response::NOT_SERVING;
  }
  return Response::SERVICE_UNKNOWN;
}

grpc::Status HealthService::Check(grpc::ServerContext*, const Request* request,
                                  Response* response) {
  response->set_status(StatusOf(request->service()));
  if (response->status() != Response::SERVICE_UNKNOWN) return grpc::Status::OK;
  return {grpc::StatusCode::NOT_FOUND, "no such service. Ask for '' (readiness) or 'liveness'."};
}

absl::Status Probe(const Options& options) {
  if (options.health_listen.empty() && !options.tls.key.empty()) {
    return InputError("--probe speaks plaintext, so with TLS it needs --health-listen.");
  }
  std::string address = options.health_listen.empty() ? options.listen : options.health_listen;
  if (address.starts_with("0.0.0.0:") || address.starts_with("[::]:")) {
    address.replace(0, address.rfind(':'), "127.0.0.1");
  }
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto stub = grpc::health::v1::Health::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
  HealthService::Response response;
  const grpc::Status status = stub->Check(&context, {}, &response);
  if (status.ok() && response.status() == HealthService::Response::SERVING) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("the server at ", address, " is not ready",
                                             status.ok() ? "." : ": " + status.error_message()));
}

}  // namespace tabserve::server
