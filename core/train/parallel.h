// Loops on the trainer's one thread pool. They nest, and return when every call has.
//
// A result must not depend on the number of threads or on which thread ran what: give each index
// its own output and its own seed, and add partial sums in the order of their indices.
#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tabserve {

void ParallelFor(size_t count, absl::FunctionRef<void(size_t index)> body);

// Returns the error of the lowest index that fails.
absl::Status TryParallelFor(size_t count, absl::FunctionRef<absl::Status(size_t index)> body);

// Cuts [0, count) into chunks of `chunk` indices, the last perhaps shorter.
void ParallelChunks(size_t count, size_t chunk,
                    absl::FunctionRef<void(size_t begin, size_t end)> body);

// Runs `work` with this many threads serving its loops. 0 means as many as the CPU quota allows.
void WithThreads(int threads, absl::FunctionRef<void()> work);

// For sizing scratch memory and choosing among methods that give the same result.
int ThreadCount();

}  // namespace tabserve
