#include "tabserve/train/parallel.h"

#include <malloc.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "tbb/global_control.h"
#include "tbb/parallel_for.h"
#include "tbb/task_arena.h"

#include "tabserve/base/cpus.h"
#include "tabserve/base/status.h"

namespace tabserve {

void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> body) {
  if (count <= 1 || ThreadCount() == 1) {
    for (size_t index = 0; index < count; ++index) body(index);
    return;
  }
  thread_local bool inside_loop = false;
  const auto run = [&] {
    tbb::parallel_for(size_t{0}, count, [&](size_t index) {
      const bool was_inside = std::exchange(inside_loop, true);
      body(index);
      inside_loop = was_inside;
    });
  };
  // Without isolation, a thread that waits for an inner loop may start another turn of an outer
  // one, such as a whole fold, and hold both in memory. The outermost waiter may help anywhere.
  inside_loop ? tbb::this_task_arena::isolate(run) : run();
}

absl::Status TryParallelFor(size_t count, absl::FunctionRef<absl::Status(size_t)> body) {
  std::vector<absl::Status> results(count);
  ParallelFor(count, [&](size_t index) { results[index] = body(index); });
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

void ParallelChunks(size_t count, size_t chunk, absl::FunctionRef<void(size_t, size_t)> body) {
  ParallelFor((count + chunk - 1) / chunk,
              [&](size_t index) { body(index * chunk, std::min(count, (index + 1) * chunk)); });
}

void WithThreads(int threads, absl::FunctionRef<void()> work) {
#ifdef __GLIBC__
  // Each step and fold frees columns that the next one asks for again. Giving them back to the
  // system in between would cost more in page faults than most steps take.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
  if (threads == 0) threads = UsableCpus();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

int ThreadCount() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace tabserve
