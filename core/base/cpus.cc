#include "tabserve/base/cpus.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace tabserve {

int UsableCpus(const std::string& cgroup_root) {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // No limit reads as "max" in cgroup v2, which leaves the quota at 0, and as -1 in v1.
  double quota = 0;
  double period = 0;
  if (std::ifstream v2(cgroup_root + "/cpu.max"); v2) {
    v2 >> quota >> period;
  } else {
    std::ifstream(cgroup_root + "/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup_root + "/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return cores;
  return static_cast<int>(std::min<double>(cores, std::ceil(quota / period)));
}

}  // namespace tabserve
