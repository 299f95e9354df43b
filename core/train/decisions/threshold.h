#pragma once

#include "absl/status/statusor.h"

#include "tabserve/train/scores/scored_rows.h"
#include "tabserve/v1/spec/evaluation.pb.h"

namespace tabserve {

// The threshold that best meets `rule` on `rows`: halfway between the last score that it takes and
// the first that it leaves. Fails if no threshold meets the rule.
absl::StatusOr<double> TuneThreshold(const spec::Threshold::Rule& rule, const ScoredRows& rows,
                                     const Task& task);

}  // namespace tabserve
