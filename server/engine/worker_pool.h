#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tabserve::server {

// Threads with a bounded queue, for work that must not hold up small requests. Thread-safe.
class WorkerPool {
 public:
  struct Options {
    int threads = 1;
    size_t max_queued = 1;
    // As for nice(1): how readily the threads yield to others, from 0 to 19.
    int niceness = 0;
    // Called on a thread that has had no work for a while, to free what it keeps.
    std::function<void()> on_idle;
  };

  explicit WorkerPool(Options options);
  // Finishes the queued jobs.
  ~WorkerPool();

  // False if the queue is full.
  bool TrySubmit(std::function<void()> job);

  bool has_queued_jobs() const;
  size_t max_queued() const { return options_.max_queued; }

 private:
  void Work();

  const Options options_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  // Guarded by mutex_.
  bool stopping_ = false;                   // Guarded by mutex_.
  std::vector<std::jthread> threads_;
};

}  // namespace tabserve::server
