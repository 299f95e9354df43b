#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tabserve {

// Where a percentile lies that is not one row's value. NumPy calls these methods `linear` and
// `averaged_inverted_cdf`.
enum class Between : uint8_t { kInterpolate, kAverageSteps };

// Gaps are skipped, and there must be a value.
std::vector<double> Percentiles(std::span<const double> cells, std::span<const double> percents,
                                Between method = Between::kInterpolate);

double Percentile(std::span<const double> cells, double percent);

}  // namespace tabserve
