#pragma once

#include <string>

namespace tabserve {

// How many threads can run at once without being throttled: the cores that this process may use,
// capped by its cgroup's CPU quota, rounded up. `cgroup_root` is where the hierarchy is mounted.
int UsableCpus(const std::string& cgroup_root = "/sys/fs/cgroup");

}  // namespace tabserve
