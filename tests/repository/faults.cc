#include "tests/repository/faults.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <optional>

#include "gtest/gtest.h"

namespace tabserve::testing {
namespace {

constexpr int kNotReached = 0;
constexpr int kReported = 1;
constexpr int kMisreported = 2;

// Set only in the child.
std::optional<Fault> coming_fault;
int calls_left = 0;

bool IsDue() { return coming_fault && calls_left-- <= 0; }

int Strike() {
  if (coming_fault == Fault::kKill) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

}  // namespace

bool Interrupt(Fault fault, int moment, absl::FunctionRef<absl::Status()> work) {
  const pid_t child = fork();
  if (child == 0) {
    coming_fault = fault;
    calls_left = moment;
    const absl::Status status = work();
    if (calls_left >= 0) _exit(status.ok() ? kNotReached : kMisreported);
    _exit(status.message().find("No space left") != std::string::npos ? kReported : kMisreported);
  }
  int ending = 0;
  waitpid(child, &ending, 0);
  if (WIFSIGNALED(ending)) {
    EXPECT_EQ(WTERMSIG(ending), SIGKILL);
    return WTERMSIG(ending) == SIGKILL;
  }
  EXPECT_NE(WEXITSTATUS(ending), kMisreported) << "at moment " << moment;
  return WEXITSTATUS(ending) == kReported;
}

extern "C" {

ssize_t __real_write(int file, const void* bytes, size_t size);
int __real_fsync(int file);
int __real_mkdir(const char* path, mode_t mode);
int __real_rename(const char* from, const char* to);

ssize_t __wrap_write(int file, const void* bytes, size_t size) {
  if (!IsDue()) return __real_write(file, bytes, size);
  __real_write(file, bytes, size / 2);
  return Strike();
}

int __wrap_fsync(int file) { return IsDue() ? Strike() : __real_fsync(file); }

int __wrap_mkdir(const char* path, mode_t mode) {
  return IsDue() ? Strike() : __real_mkdir(path, mode);
}

int __wrap_rename(const char* from, const char* to) {
  return IsDue() ? Strike() : __real_rename(from, to);
}

}  // extern "C"

}  // namespace tabserve::testing
