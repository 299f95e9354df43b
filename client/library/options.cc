#include "tabserve/client/options.h"

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"

namespace tabserve::client {
namespace {

constexpr int kMostAttempts = 5;  // gRPC's own limit.

// No call changes anything on the server, so any may be sent again.
constexpr char kRetryConfig[] = R"({"methodConfig": [{
  "name": [{"service": "tabserve.v1.PredictionService"}],
  "retryPolicy": {"maxAttempts": $0, "retryableStatusCodes": ["UNAVAILABLE"],
                  "initialBackoff": "0.1s", "backoffMultiplier": 3, "maxBackoff": "1s"}}]})";

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return "";
  ASSIGN_OR_RETURN(std::string pem, ReadFile(path, 16 << 20));
  // To gRPC an empty list of authorities means the system's, which the caller did not ask for.
  if (!absl::StrContains(pem, "-----BEGIN")) return InputError(path, " is not a PEM file.");
  return pem;
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(const Options& options) {
  if (!options.tls) return grpc::InsecureChannelCredentials();
  if (options.tls->cert_file.empty() != options.tls->key_file.empty()) {
    return InputError("mutual TLS needs both a certificate and its key.");
  }
  grpc::SslCredentialsOptions pems;
  ASSIGN_OR_RETURN(pems.pem_root_certs, ReadPem(options.tls->ca_file));
  ASSIGN_OR_RETURN(pems.pem_cert_chain, ReadPem(options.tls->cert_file));
  ASSIGN_OR_RETURN(pems.pem_private_key, ReadPem(options.tls->key_file));
  return grpc::SslCredentials(pems);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const Options& options) {
  if (options.attempts < 1 || options.attempts > kMostAttempts) {
    return InputError("attempts must be from 1 to ", kMostAttempts, ", not ", options.attempts,
                      ".");
  }
  // gRPC would look the whole URL up as a host's name.
  if (options.server.starts_with("http://") || options.server.starts_with("https://")) {
    return InputError("the server's address is HOST:PORT, with no http:// or https:// before it.");
  }
  ASSIGN_OR_RETURN(const auto credentials, Credentials(options));

  grpc::ChannelArguments arguments;
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetMaxReceiveMessageSize(-1);
  // Rows go to the server that was named, never through a proxy that the environment names.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // gRPC's defaults of 1 s to 2 minutes would outlast the retries.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, options.attempts > 1);
  if (options.attempts > 1) {
    arguments.SetServiceConfigJSON(absl::Substitute(kRetryConfig, options.attempts));
    // By default a request of more than 256 KiB is not retried.
    arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, 64 << 20);
  }
  if (options.tls && !options.tls->server_name.empty()) {
    arguments.SetSslTargetNameOverride(options.tls->server_name);
  }
  return grpc::CreateCustomChannel(options.server, credentials, arguments);
}

}  // namespace tabserve::client
