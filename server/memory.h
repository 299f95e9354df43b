#pragma once

#include <malloc.h>

namespace tabserve::server {

// By default the allocator returns gRPC's read buffers to the system after every burst, and
// faulting them in again is a tenth of the cost of a thousand rows.
inline void KeepSomeFreeMemory() {
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
}

// Hands all freed memory back to the system.
inline void ReturnFreeMemory() { malloc_trim(0); }

}  // namespace tabserve::server
