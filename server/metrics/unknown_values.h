#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "tabserve/runtime/contract/batch.h"

namespace tabserve::server {

// The commonest unknown values of each column, in bounded memory (the Misra-Gries summary).
// Thread-safe.
class UnknownValues {
 public:
  struct Value {
    std::string text;
    // Never more than the true count, and equal to it while the column has few distinct values.
    int64_t count;
  };

  explicit UnknownValues(size_t listed) : listed_(listed) {}

  // For Batch::Options: a bound on what one request can cost.
  size_t taken_per_request() const { return listed_ == 0 ? 0 : 1024; }

  void Add(std::span<const Batch::UnknownValue> values);

  // By the contract's column, the commonest first.
  std::map<int, std::vector<Value>> Commonest() const;

 private:
  const size_t listed_;
  mutable std::mutex mutex_;
  std::map<int, absl::flat_hash_map<std::string, int64_t>> columns_;  // Guarded by mutex_.
};

}  // namespace tabserve::server
