#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tabserve/train/scores/scores.h"

namespace tabserve {

// A 95% confidence interval.
struct Interval {
  double low;
  double high;
};

// For each score, its interval over bootstrap samples of the rows, or of whole groups where they
// have groups. With `minus`, which answers the same rows, it is the interval of the difference.
// Empty where a score is undefined in more than a tenth of the samples.
std::vector<std::optional<Interval>> BootstrapIntervals(const ScoredRows& rows, const Task& task,
                                                        std::span<const Score* const> scores,
                                                        uint64_t seed,
                                                        const ScoredRows* minus = nullptr);

}  // namespace tabserve
