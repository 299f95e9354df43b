#pragma once

#include <cstddef>

#include "tabserve/base/buffer.h"

namespace tabserve {

// The least of the machine's memory, the cgroup's limit and the process's own limits.
size_t UsableMemory();

// Asks for huge pages under memory that is about to be filled, which spares most page faults.
void AdviseFilling(void* start, size_t bytes);

// The start of `count` elements to overwrite. A buffer that has fewer is replaced by one of exactly
// that size, and any other is left as it is.
template <typename T>
T* RoomFor(size_t count, Buffer<T>& buffer) {
  if (buffer.size() < count) {
    buffer = Buffer<T>(count);
    AdviseFilling(buffer.data(), count * sizeof(T));
  }
  return buffer.data();
}

}  // namespace tabserve
