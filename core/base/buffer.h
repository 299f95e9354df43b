#pragma once

#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace tabserve {

template <typename T>
struct UninitializedAllocator : std::allocator<T> {
  template <typename U, typename... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    if constexpr (sizeof...(Arguments) == 0) {
      ::new (static_cast<void*>(place)) U;
    } else {
      ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
    }
  }
};

// A vector that leaves new elements unset, for columns that are about to be overwritten: zeroing
// them would cost a pass over the memory, on one thread.
template <typename T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace tabserve
