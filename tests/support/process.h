#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/paths.h"

namespace tabserve::testing {

struct Outcome {
  // 128 plus the signal's number if a signal ended the program.
  int exit_status = 0;
  std::string out;
  std::string err;
};

// A running program. It is killed, if it has not ended, when this goes out of scope.
class Process {
 public:
  // `command` starts with a path or a name on the PATH. `environment` holds "NAME=value" additions.
  explicit Process(const std::vector<std::string>& command, const std::string& input = "",
                   const std::vector<std::string>& environment = {});
  ~Process();

  pid_t pid() const { return pid_; }
  // What the program has written to standard error so far.
  std::string err() const;
  void Signal(int signal) const;
  bool HasEnded();
  Outcome Wait();

 private:
  void Reap(int options);

  TempFolder streams_;
  pid_t pid_ = 0;
  std::optional<int> exit_status_;
};

// Runs the built `tabserve` to its end.
Outcome RunTabserve(std::vector<std::string> arguments, const std::string& input = "");

}  // namespace tabserve::testing
