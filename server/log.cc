#include "tabserve/server/log.h"

#include <cstdio>
#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"

namespace tabserve::server {

std::string Timestamp() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
}

void Log(Level level, const char* event, const std::vector<LogField>& fields) {
  constexpr const char* kLevelNames[] = {"info", "warning", "error"};
  nlohmann::ordered_json line = {
      {"time", Timestamp()}, {"level", kLevelNames[static_cast<int>(level)]}, {"event", event}};
  for (const LogField& field : fields) {
    std::visit([&](const auto& value) { line[field.name] = value; }, field.value);
  }
  const std::string text =
      line.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::optional<int64_t> RateLimit::Admit(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  if (now >= second_ends_) {
    second_ends_ = now + std::chrono::seconds(1);
    admitted_ = 0;
  }
  if (admitted_ == kLinesPerSecond) {
    ++left_out_;
    return std::nullopt;
  }
  ++admitted_;
  return std::exchange(left_out_, 0);
}

}  // namespace tabserve::server
