#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "grpcpp/security/server_credentials.h"

#include "tabserve/base/files.h"
#include "tabserve/server/options.h"

namespace tabserve::server {

// Follows the TLS files as they change. gRPC would take up whatever it found in them, such as a new
// certificate whose key is yet to come, and then fail every handshake. So it is given copies in
// memory, which are replaced only by a set that works.
class TlsFiles {
 public:
  static absl::StatusOr<std::unique_ptr<TlsFiles>> Follow(const TlsOptions& options);

  // They must not be used once this is destroyed.
  std::shared_ptr<grpc::ServerCredentials> Credentials() const;

 private:
  explicit TlsFiles(TlsOptions options) : options_(std::move(options)) {}

  // Returns whether the copies were replaced.
  absl::StatusOr<bool> Refresh();
  void RefreshAndLog();

  const TlsOptions options_;
  // The certificate, the key and any client CA.
  std::vector<std::string> contents_;
  std::vector<FileDescriptor> copies_;
  absl::Status last_status_;
  std::jthread thread_;
};

}  // namespace tabserve::server
