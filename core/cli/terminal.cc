#include "tabserve/cli/terminal.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/base/files.h"

namespace tabserve::cli {
namespace {

constexpr double kSecondsBetweenBars = 0.2;
constexpr double kSecondsBetweenLines = 15;

}  // namespace

absl::Status PrintJson(const Json& json) { return Print(JsonText(json) + "\n"); }

void PrintNotes(std::span<const std::string> notes) {
  for (const std::string& note : notes) absl::FPrintF(stderr, "note: %s\n", note);
}

ProgressBar::ProgressBar()
    : is_terminal_(isatty(STDERR_FILENO) != 0),
      next_draw_seconds_(is_terminal_ ? kSecondsBetweenBars : kSecondsBetweenLines) {}

void ProgressBar::Update(size_t done, size_t all) {
  const std::scoped_lock lock(mutex_);
  const double seconds = stopwatch_.seconds();
  if (seconds < next_draw_seconds_ && !(is_drawn_ && done == all)) return;
  next_draw_seconds_ = seconds + (is_terminal_ ? kSecondsBetweenBars : kSecondsBetweenLines);
  const std::string state = absl::StrFormat("%d of %d fits, %.0f s%s", done, all, seconds,
                                            done == all ? "; fitting the winner" : "");
  if (!is_terminal_) {
    absl::FPrintF(stderr, "%s\n", state);
    return;
  }
  constexpr size_t kWidth = 30;
  absl::FPrintF(stderr, "\r[%-*s] %s\033[K", kWidth, std::string(kWidth * done / all, '#'), state);
  is_drawn_ = true;
}

void ProgressBar::Clear() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_drawn_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace tabserve::cli
