#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/plan/schema.h"

namespace tabserve {

// The memory that running a program needs. Reusing one avoids all allocation. It may serve any
// program, but only one thread at a time.
class Workspace {
 private:
  friend class Block;
  friend class Program;

  std::vector<void*> slots_;
  Buffer<std::byte> cells_;
  std::vector<Buffer<std::byte>> scratch_;
  size_t scratch_in_use_ = 0;
};

// No block has more rows than this.
inline constexpr size_t kMaxBlockRows = 1024;

// What a kernel sees: a few rows of its inputs, and room for the same rows of its outputs. The cell
// type T must be the one that the field's kind calls for. Columns have no padding or alignment.
class Block {
 public:
  size_t rows() const { return rows_; }

  template <typename T>
  std::span<const T> input(size_t index) const {
    return {static_cast<const T*>(workspace_.slots_[inputs_[index]]), rows_};
  }

  template <typename T>
  std::span<T> output(size_t index) const {
    return {static_cast<T*>(workspace_.slots_[first_output_ + index]), rows_};
  }

  // Unset memory that lasts until the kernel returns. Each call gives a separate piece.
  template <typename T>
  std::span<T> Scratch(size_t count) const {
    return {static_cast<T*>(ScratchBytes(count * sizeof(T))), count};
  }

 private:
  friend class Program;

  Block(Workspace& workspace, const Slot* inputs, Slot first_output, size_t rows)
      : workspace_(workspace), inputs_(inputs), first_output_(first_output), rows_(rows) {}
  void* ScratchBytes(size_t bytes) const;

  Workspace& workspace_;
  const Slot* inputs_;
  Slot first_output_;
  size_t rows_;
};

// Fills every output cell of a block. A kernel
//  - owns what it reads, so that it outlives the fitted message that it was made from;
//  - keeps no pointer into a block, whose memory later kernels reuse;
//  - is called from many threads at once;
//  - gives a row the same bits whatever the other rows are, and on every CPU;
//  - survives NaN, infinities and negative codes in any input: a row that is going to be refused
//    still passes through it.
using Kernel = std::function<void(const Block&)>;

}  // namespace tabserve
