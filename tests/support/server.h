#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tabserve/base/files.h"
#include "tests/support/process.h"

namespace tabserve::testing {

// Polls until `condition` holds, for up to a minute. Returns whether it did.
bool Eventually(const std::function<bool()>& condition);

// One scrape of /metrics.
class Scrape {
 public:
  explicit Scrape(std::string text);

  // The sum of the series of that name which have all of `labels`, each written as `code="OK"`.
  // NaN if there is none.
  double Sum(const std::string& name, const std::vector<std::string>& labels = {}) const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// The built tabserve-server, on free loopback ports. It follows `models` closely and stops without
// delay, unless `flags` say otherwise. The constructor returns once it listens, or throws.
class Server {
 public:
  explicit Server(const std::string& models, const std::vector<std::string>& flags = {},
                  const std::vector<std::string>& environment = {});

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }
  // Empty without --health-listen.
  const std::string& health_address() const { return health_address_; }

  FileDescriptor ConnectToMetrics() const;
  Scrape Metrics() const;
  // A figure in /proc/PID/status, such as "VmRSS" or "VmHWM", in megabytes.
  double Megabytes(const std::string& figure) const;
  std::string log() const { return process_.err(); }
  Process& process() { return process_; }
  // Sends SIGTERM and waits.
  Outcome Stop();

 private:
  Process process_;
  std::string address_;
  std::string metrics_address_;
  std::string health_address_;
};

}  // namespace tabserve::testing
