#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace tabserve::server {

// A bound on the bytes that are held at once. Thread-safe.
class ByteBudget {
 public:
  // Gives its bytes back when its last copy is destroyed. The budget must outlive it.
  using Share = std::shared_ptr<void>;

  explicit ByteBudget(size_t limit) : limit_(limit) {}

  // Null if the bytes do not fit.
  Share TryTake(size_t bytes) {
    size_t taken = taken_;
    do {
      if (taken + bytes > limit_) return nullptr;
    } while (!taken_.compare_exchange_weak(taken, taken + bytes));
    return ShareOf(bytes);
  }

  // For bytes that exist already, whether or not they fit.
  Share Take(size_t bytes) {
    taken_ += bytes;
    return ShareOf(bytes);
  }

  size_t limit() const { return limit_; }
  bool is_overdrawn() const { return taken_ > limit_; }

 private:
  Share ShareOf(size_t bytes) {
    return {this, [bytes](ByteBudget* budget) { budget->taken_ -= bytes; }};
  }

  const size_t limit_;
  std::atomic<size_t> taken_ = 0;
};

}  // namespace tabserve::server
