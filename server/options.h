// The server's settings. flags.cc describes each one.
#pragma once

#include <cstddef>
#include <string>

#include "tabserve/server/wire/limits.h"

namespace tabserve::server {

struct TlsOptions {
  std::string certificate;
  std::string key;
  std::string client_ca;
  unsigned reload_seconds = 10;
};

struct OverloadOptions {
  size_t max_in_flight_bytes = 256 << 20;
  double send_timeout_seconds = 30;
  size_t max_queued = 128;
  size_t max_streams = 1024;
  int max_calls_per_connection = 1024;
  bool allow_compression = false;
};

struct WatchOptions {
  size_t drift_window = 2000;
  size_t unknown_values = 0;
  double shadow_tolerance = 0.01;
};

struct RequestLogOptions {
  std::string folder;
  double sample = 0.01;
  size_t max_bytes = 256 << 20;
};

struct Options {
  std::string models;
  double poll_seconds = 1;

  std::string listen = "127.0.0.1:8001";
  std::string metrics_listen = "127.0.0.1:8002";
  std::string health_listen;
  int threads = 1;
  double max_connection_age_seconds = 300;
  double drain_delay_seconds = 2;
  double drain_timeout_seconds = 20;
  bool probe = false;

  TlsOptions tls;
  Limits limits;
  OverloadOptions overload;
  WatchOptions watch;
  RequestLogOptions request_log;
};

}  // namespace tabserve::server
