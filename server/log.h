// The server's log: one JSON object a line, on standard error. No text from a request goes in it.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"

#include "tabserve/server/clock.h"

namespace tabserve::server {

enum class Level : uint8_t { kInfo, kWarning, kError };

struct LogField {
  const char* name;
  std::variant<std::string, int64_t> value;
};

void Log(Level level, const char* event, const std::vector<LogField>& fields = {});

// The present moment in RFC 3339, UTC, to the millisecond.
std::string Timestamp();

// Keeps a line that callers can cause from flooding the log. Thread-safe.
class RateLimit {
 public:
  // Empty if the line should be left out. Otherwise, how many were since the last one admitted.
  std::optional<int64_t> Admit(Clock::time_point now);

 private:
  static constexpr int kLinesPerSecond = 10;

  std::mutex mutex_;
  Clock::time_point second_ends_;
  int admitted_ = 0;
  int64_t left_out_ = 0;
};

}  // namespace tabserve::server
