#pragma once

#include <malloc.h>

namespace tabserve::server {

// Hands freed memory back to the system. The allocator would otherwise keep it for good.
inline void ReturnFreeMemory() { malloc_trim(0); }

}  // namespace tabserve::server
