#pragma once

#include <cstddef>

namespace tabserve {

// The least of the machine's memory, the cgroup's limit and the process's own limits.
size_t UsableMemory();

// Asks for huge pages under memory that is about to be filled, which spares most page faults.
void AdviseFilling(void* start, size_t bytes);

}  // namespace tabserve
