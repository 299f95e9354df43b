#include "tabserve/server/engine/worker_pool.h"

#include <unistd.h>

#include <chrono>
#include <tuple>
#include <utility>

namespace tabserve::server {

WorkerPool::WorkerPool(Options options) : options_(std::move(options)) {
  for (int i = 0; i < options_.threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

bool WorkerPool::TrySubmit(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= options_.max_queued) return false;
    jobs_.push_back(std::move(job));
  }
  changed_.notify_one();
  return true;
}

bool WorkerPool::has_queued_jobs() const {
  const std::lock_guard lock(mutex_);
  return !jobs_.empty();
}

void WorkerPool::Work() {
  // On Linux this changes the calling thread alone.
  std::ignore = nice(options_.niceness);
  const auto has_news = [this] { return stopping_ || !jobs_.empty(); };
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, has_news);
    if (jobs_.empty()) return;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    if (changed_.wait_for(lock, std::chrono::seconds(1), has_news)) continue;
    lock.unlock();
    options_.on_idle();
    lock.lock();
  }
}

}  // namespace tabserve::server
