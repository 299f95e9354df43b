#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/base/random.h"
#include "tabserve/runtime/contract/batch.h"
#include "tabserve/runtime/drift/bins.h"
#include "tabserve/server/clock.h"

namespace tabserve::fitted {
class Profile;
}

namespace tabserve::server {

// Compares the most recent rows with the training rows. Thread-safe.
//
// Light traffic is counted in full. Heavy traffic is sampled down to the lower of two rates, so
// that the cost grows neither with it nor with the number of columns.
class DriftWindow {
 public:
  static constexpr int64_t kRowsPerSecond = 10'000;
  static constexpr int64_t kCellsPerSecond = 500'000;

  // Checks the profile. With no profile, or no rows, the window measures nothing.
  static absl::StatusOr<std::unique_ptr<DriftWindow>> Create(const fitted::Profile& profile,
                                                             const Contract& contract, size_t rows);

  void Observe(const Batch& batch, Clock::time_point now);

  // The index of each of the contract's columns. Empty until a quarter of the window is filled.
  std::vector<double> Stability() const;

 private:
  // The window moves on by dropping the oldest of its parts.
  static constexpr size_t kFullParts = 4;

  struct Column {
    ColumnBins bins;
    // Where its bins start among those of all columns.
    size_t offset;
  };

  void Count(const Batch& batch, RowSample sample);

  std::vector<Column> columns_;
  std::vector<uint64_t> expected_;
  size_t part_rows_ = 0;
  Clock::duration time_per_row_{};

  // Rows are earned as time passes, and those earned up to this moment are spent.
  std::atomic<Clock::time_point> spent_until_ = Clock::time_point::min();
  mutable std::mutex mutex_;
  // The rest is guarded by mutex_.
  Random random_{0};
  std::array<std::vector<uint64_t>, kFullParts + 1> parts_;
  size_t rows_counted_ = 0;
};

}  // namespace tabserve::server
