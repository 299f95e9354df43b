#include "tabserve/server/rpc/tls.h"

#include <sys/mman.h>
#include <unistd.h>

#include <span>
#include <utility>

#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "openssl/ssl.h"

#include "tabserve/base/status.h"
#include "tabserve/server/log.h"
#include "tabserve/server/repeat.h"

namespace tabserve::server {
namespace {

enum Part : uint8_t { kCertificate, kKey, kClientCa };

std::string PathOf(const FileDescriptor& file) {
  return absl::StrCat("/proc/self/fd/", file.get());
}

absl::StatusOr<std::vector<std::string>> ReadParts(const TlsOptions& tls) {
  constexpr size_t kMostBytes = 16 << 20;
  std::vector<std::string> contents;
  for (const auto& [flag, path] : {std::pair("--tls-cert", tls.certificate),
                                   {"--tls-key", tls.key},
                                   {"--tls-client-ca", tls.client_ca}}) {
    if (path.empty()) continue;
    ASSIGN_OR_RETURN(contents.emplace_back(), Within(flag, ReadFile(path, kMostBytes)));
  }
  return contents;
}

// `tls` only names the files in errors.
absl::Status CheckCopies(std::span<const FileDescriptor> copies, const TlsOptions& tls) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_server_method()),
                                                                &SSL_CTX_free);
  SSL_CTX* context = owner.get();
  // OpenSSL would otherwise ask for an encrypted key's passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, PathOf(copies[kCertificate]).c_str()) != 1) {
    return InputError("--tls-cert: cannot read a PEM certificate from ", tls.certificate, ".");
  }
  if (SSL_CTX_use_PrivateKey_file(context, PathOf(copies[kKey]).c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return InputError("--tls-key: cannot read that certificate's unencrypted PEM key from ",
                      tls.key, ".");
  }
  if (copies.size() > kClientCa &&
      SSL_CTX_load_verify_locations(context, PathOf(copies[kClientCa]).c_str(), nullptr) != 1) {
    return InputError("--tls-client-ca: cannot read a PEM certificate from ", tls.client_ca, ".");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<TlsFiles>> TlsFiles::Follow(const TlsOptions& options) {
  std::unique_ptr<TlsFiles> files(new TlsFiles(options));
  RETURN_IF_ERROR(files->Refresh().status());
  files->thread_ =
      Repeat(Seconds(options.reload_seconds), [self = files.get()] { self->RefreshAndLog(); });
  return files;
}

absl::StatusOr<bool> TlsFiles::Refresh() {
  ASSIGN_OR_RETURN(std::vector<std::string> contents, ReadParts(options_));
  if (contents == contents_) return false;
  std::vector<FileDescriptor> copies;
  for (const std::string& text : contents) {
    const FileDescriptor& copy = copies.emplace_back(memfd_create("tls", MFD_CLOEXEC));
    if (!copy.is_open() || write(copy.get(), text.data(), text.size()) != std::ssize(text)) {
      return FileError("copy", "the TLS files");
    }
  }
  RETURN_IF_ERROR(CheckCopies(copies, options_));
  // gRPC knows the copies by their numbers, so the new ones take those over.
  for (size_t part = 0; part < copies_.size(); ++part) {
    if (dup2(copies[part].get(), copies_[part].get()) < 0)
      return FileError("copy", "the TLS files");
  }
  if (copies_.empty()) copies_ = std::move(copies);
  contents_ = std::move(contents);
  return true;
}

void TlsFiles::RefreshAndLog() {
  const absl::StatusOr<bool> replaced = Refresh();
  if (replaced.value_or(false)) Log(Level::kInfo, "tls_reloaded");
  if (std::exchange(last_status_, replaced.status()) != replaced.status() && !replaced.ok()) {
    Log(Level::kError, "tls_reload_failed", {{"error", std::string(last_status_.message())}});
  }
}

std::shared_ptr<grpc::ServerCredentials> TlsFiles::Credentials() const {
  const bool is_mutual = copies_.size() > kClientCa;
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          PathOf(copies_[kKey]), PathOf(copies_[kCertificate]),
          is_mutual ? PathOf(copies_[kClientCa]) : "", /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (is_mutual) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace tabserve::server
