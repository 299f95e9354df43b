// The bins of a fitted::Profile. Training and serving both count through here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/schema.h"

namespace tabserve {

// Ascending numbers that cut the line into bins.
class Edges {
 public:
  static constexpr size_t kMost = 15;

  Edges();
  // Fails unless they are finite, ascending and few enough.
  static absl::StatusOr<Edges> Create(std::span<const double> edges);

  // How many edges are below `number`. It has no branch to mispredict.
  size_t BinOf(double number) const {
    size_t bin = padded_[7] < number ? 8 : 0;
    bin += static_cast<size_t>(padded_[bin + 3] < number) * 4;
    bin += static_cast<size_t>(padded_[bin + 1] < number) * 2;
    return bin + static_cast<size_t>(padded_[bin] < number);
  }

  std::span<const double> values() const { return {padded_.data(), size_}; }

 private:
  std::array<double, kMost> padded_;
  size_t size_ = 0;
};

// The rows `first`, `first + step` and so on, rounded down: `count` of them.
struct RowSample {
  double first = 0;
  double step = 1;
  size_t count = 0;
};

class ColumnBins {
 public:
  static constexpr size_t kMostCodes = 20;

  // `edges` and `codes` are those of a fitted::Profile::Column, and are not trusted.
  static absl::StatusOr<ColumnBins> Create(const Field& field, std::span<const double> edges,
                                           std::span<const Code> codes);

  size_t size() const { return value_bins_ + 2; }

  // Adds the sampled cells to `counts`, which has size() elements. `cells` is row 0 of the field.
  void Count(const void* cells, RowSample sample, std::span<uint64_t> counts) const;

 private:
  FieldKind kind_ = FieldKind::kNumber;
  size_t value_bins_ = 1;
  Edges edges_;
  // Starts at kUnknownCode.
  std::vector<uint8_t> bin_of_code_;
};

// The population stability index between two sets of counts over the same bins. Under 0.1 is
// usually read as no change, and over 0.25 as a large one.
double PopulationStability(std::span<const uint64_t> expected, std::span<const uint64_t> found);

}  // namespace tabserve
