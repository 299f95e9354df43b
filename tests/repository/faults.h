#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tabserve::testing {

enum class Fault { kKill, kFullDisk };

// Runs `work` in a child process. At its call number `moment`, from 0, of write, fsync, mkdir or
// rename, the child is killed, or that call and all later ones fail as on a full disk. A write
// gets half way. Returns false if `work` ended before that moment.
bool Interrupt(Fault fault, int moment, absl::FunctionRef<absl::Status()> work);

}  // namespace tabserve::testing
