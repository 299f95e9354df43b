#pragma once

namespace tabserve::testing {

// AddressSanitizer holds freed memory back, and reserves more address space than any cap allows.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kMemoryIsMeasurable = false;
#else
inline constexpr bool kMemoryIsMeasurable = true;
#endif

}  // namespace tabserve::testing
