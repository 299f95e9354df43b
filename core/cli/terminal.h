// Results go to standard output; notes and progress go to standard error.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <string>

#include "absl/status/status.h"

#include "tabserve/base/stopwatch.h"
#include "tabserve/train/json.h"

namespace tabserve::cli {

absl::Status PrintJson(const Json& json);

void PrintNotes(std::span<const std::string> notes);

// On a terminal, a bar that appears once the work has taken a moment. Elsewhere, a line now and
// then.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { Clear(); }

  // Threads may call this at once.
  void Update(size_t done, size_t all);
  void Clear();

 private:
  const bool is_terminal_;
  const Stopwatch stopwatch_;
  std::mutex mutex_;
  double next_draw_seconds_;
  bool is_drawn_ = false;
};

}  // namespace tabserve::cli
