#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}

namespace tabserve::client {

// Paths of PEM files. They are read once, when the client is created.
struct Tls {
  // Who may vouch for the server. Empty: the system's authorities.
  std::string ca_file;
  // For mutual TLS: both or neither.
  std::string cert_file;
  std::string key_file;
  // The name to expect in the server's certificate, if it is not the one in `Options::server`.
  std::string server_name;
};

struct Options {
  // Any gRPC target. Calls take turns among all the addresses that it resolves to.
  std::string server = "127.0.0.1:8001";
  // Absent: plain text.
  std::optional<Tls> tls;
  // For each call with its retries, and so for each part of a split table.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // How often a call is tried while it fails with UNAVAILABLE, from 1 to 5.
  int attempts = 5;
  // A table is split into parts of at most this many rows and about this many bytes.
  size_t part_rows = 10'000;
  size_t part_bytes = 2 << 20;
};

// The channel that a Client would use, for calls that it does not wrap. It connects on first use.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const Options& options);

}  // namespace tabserve::client
