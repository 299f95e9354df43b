#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "grpcpp/security/server_credentials.h"

#include "tabserve/server/options.h"

namespace tabserve::server {

// Plaintext if no certificate is given. Otherwise TLS, with files that are read again as they
// change.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const TlsOptions& tls);

}  // namespace tabserve::server
