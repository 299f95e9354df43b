#pragma once

#include <span>

#include "tabserve/train/data/dataset.h"
#include "tabserve/v1/fitted/output.pb.h"

namespace tabserve {

// Each maps `scores`, one for each row of `facts`, to the probability of being in that class.

// Platt's method, with his smoothed targets.
fitted::Calibrator FitSigmoid(std::span<const double> scores, const RowFacts& facts,
                              int class_position);

// The least-squares fit that never decreases.
fitted::Calibrator FitIsotonic(std::span<const double> scores, const RowFacts& facts,
                               int class_position);

}  // namespace tabserve
