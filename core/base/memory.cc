#include "tabserve/base/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/numbers.h"

#include "tabserve/base/files.h"

namespace tabserve {

size_t UsableMemory() {
  size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      bytes = std::min<size_t>(bytes, limit.rlim_cur);
    }
  }
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    const absl::StatusOr<std::string> text = ReadFile(path, 1 << 16);
    if (size_t limit = 0; text.ok() && absl::SimpleAtoi(*text, &limit))
      bytes = std::min(bytes, limit);
  }
  return bytes;
}

void AdviseFilling(void* start, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  const size_t lead = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  // A smaller block lies in the heap, where the advice would outlive it.
  if (bytes < 2 * kHugePage) return;
  madvise(static_cast<char*>(start) + lead, (bytes - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace tabserve
