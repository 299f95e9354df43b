#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/runtime/contract/findings.h"
#include "tabserve/runtime/drift/bins.h"
#include "tabserve/runtime/predictor.h"

namespace tabserve::server {

inline constexpr std::array kDurationEdges = {5e-6, 10e-6,  25e-6, 50e-6, 100e-6, 250e-6, 500e-6,
                                              1e-3, 2.5e-3, 5e-3,  10e-3, 25e-3,  50e-3,  0.1,
                                              0.25, 0.5,    1.0,   2.5,   5.0,    10.0};

// What one version has been asked and has answered. The vectors are empty until they are needed.
struct Counts {
  struct Cells {
    uint64_t unknown = 0;
    uint64_t missing = 0;
    uint64_t out_of_range = 0;
  };
  struct Shadow {
    uint64_t rows = 0;
    uint64_t disagreements = 0;
    uint64_t refusals = 0;
    uint64_t dropped = 0;
  };

  // By status code.
  std::array<uint64_t, static_cast<int>(absl::StatusCode::kUnauthenticated) + 1> requests{};
  std::array<uint64_t, kDurationEdges.size() + 1> durations{};
  double seconds = 0;
  std::array<uint64_t, Violation::kReasonCount> violations{};

  uint64_t rows = 0;
  // By the contract's reported name.
  std::vector<Cells> cells;
  std::vector<uint64_t> classes;
  std::array<uint64_t, Edges::kMost + 1> values{};
  double value_sum = 0;

  Shadow shadow;

  void AddRequest(absl::StatusCode code, double duration_seconds);
  void AddViolations(const Findings& refusals);
  void AddOddities(const Findings& findings);
  // A row's value is its regression value, its positive class's probability or score, or with more
  // than two classes that of its label.
  void AddPredictions(const Predictor& predictor, const Predictions& predictions,
                      const Edges& value_edges);
  void Add(const Counts& other);
};

// Counts that many threads add to. Each thread has its own share, whose lock only a scrape contends
// for, so a request pays for one uncontended lock however many series it touches.
class Counters {
 public:
  Counters();

  template <typename Change>
  void Update(Change change) {
    Share& share = shares_[ThreadNumber() % shares_.size()];
    const std::lock_guard lock(share.mutex);
    change(share.counts);
  }

  Counts Total() const;

 private:
  struct alignas(64) Share {
    mutable std::mutex mutex;
    Counts counts;  // Guarded by mutex.
  };

  static size_t ThreadNumber();

  std::vector<Share> shares_;
};

}  // namespace tabserve::server
