#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"

#include "tabserve/server/engine/scorer.h"
#include "tabserve/server/log.h"
#include "tabserve/server/options.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace tabserve::server {

// Answered rows as JSON Lines, in a rotated file for each model. One thread at a time.
class RequestLog {
 public:
  // Creates the folder, so that a wrong one stops the start.
  static absl::Status Prepare(const RequestLogOptions& options);

  explicit RequestLog(RequestLogOptions options) : options_(std::move(options)) {}

  // `scorer` has answered a request, keeping all its unknown values.
  void Write(const Model& model, const Version& version, const Scorer& scorer);

 private:
  spdlog::logger& FileOf(const std::string& model);
  void Report(const std::string& error);

  RequestLogOptions options_;
  std::map<std::string, std::shared_ptr<spdlog::logger>> files_;
  RateLimit errors_;
};

}  // namespace tabserve::server
