#pragma once

#include <stdexcept>
#include <string>

#include "tests/support/process.h"

namespace tabserve::testing {

// Writes a new self-signed certificate for 127.0.0.1 to `path`.crt, and its key to `path`.key.
inline void MakeCertificate(const std::string& path) {
  const Outcome outcome =
      Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes", "-days", "2", "-subj", "/CN=test", "-addext",
               "subjectAltName=IP:127.0.0.1", "-keyout", path + ".key", "-out", path + ".crt"})
          .Wait();
  if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
}

}  // namespace tabserve::testing
