// Holds an imported pipeline to the answers of its original.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"

#include "tabserve/runtime/predictor.h"
#include "tabserve/train/imported/answered_rows.h"

namespace tabserve {

struct Agreement {
  size_t training_rows = 0;
  // Those that the predictor answered.
  size_t probes = 0;
  // Measured as the tolerance is.
  double largest_difference = 0;
};

// Fails, showing the first row at fault, unless every label is the same and every output is within
// `tolerance`, which import.proto defines. The predictor may refuse a probe, but no training row.
absl::StatusOr<Agreement> CheckAgreement(const Predictor& predictor, const AnsweredRows& training,
                                         const AnsweredRows& probes, double tolerance);

}  // namespace tabserve
