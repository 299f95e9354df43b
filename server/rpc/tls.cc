#include "tabserve/server/rpc/tls.h"

#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "openssl/ssl.h"

#include "tabserve/base/status.h"

namespace tabserve::server {
namespace {

// gRPC starts on files that it cannot use, and then fails every handshake.
absl::Status CheckFiles(const TlsOptions& tls) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_server_method()),
                                                                &SSL_CTX_free);
  SSL_CTX* context = owner.get();
  // OpenSSL would otherwise ask for an encrypted key's passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, tls.certificate.c_str()) != 1) {
    return InputError("--tls-cert: cannot read a PEM certificate from ", tls.certificate, ".");
  }
  if (SSL_CTX_use_PrivateKey_file(context, tls.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return InputError("--tls-key: cannot read that certificate's unencrypted PEM key from ",
                      tls.key, ".");
  }
  if (!tls.client_ca.empty() &&
      SSL_CTX_load_verify_locations(context, tls.client_ca.c_str(), nullptr) != 1) {
    return InputError("--tls-client-ca: cannot read a PEM certificate from ", tls.client_ca, ".");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const TlsOptions& tls) {
  if (tls.certificate.empty()) return grpc::InsecureServerCredentials();
  RETURN_IF_ERROR(CheckFiles(tls));
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          tls.key, tls.certificate, tls.client_ca, tls.reload_seconds));
  options.watch_identity_key_cert_pairs();
  if (!tls.client_ca.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace tabserve::server
