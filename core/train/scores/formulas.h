// The scores' formulas, with scikit-learn's conventions. Each is empty where it is undefined.
#pragma once

#include <cstdint>
#include <optional>

#include "tabserve/train/scores/scorer.h"

namespace tabserve::formulas {

using Value = std::optional<double>;
using ClassScore = Value (Confusion::*)(int label) const;

enum class Average : uint8_t { kMacro, kWeighted };

Value Accuracy(Scorer& scorer);
Value BalancedAccuracy(Scorer& scorer);
Value MatthewsCorrelation(Scorer& scorer);
// Over the classes that are true or predicted. One whose own score is undefined counts as 0.
Value AverageOverClasses(Scorer& scorer, ClassScore score, Average average);

// Two classes: the positive one's. More: each class against the rest.
Value RocAuc(Scorer& scorer, Average average);
Value RocAucOneVsOne(Scorer& scorer, Average average);
Value AveragePrecision(Scorer& scorer);
Value LogLoss(Scorer& scorer);
Value BrierScore(Scorer& scorer);

Value MeanAbsoluteError(Scorer& scorer);
Value MeanSquaredError(Scorer& scorer);
Value MeanSquaredLogError(Scorer& scorer);
Value MeanAbsolutePercentageError(Scorer& scorer);
Value MedianAbsoluteError(Scorer& scorer);
Value MaxError(Scorer& scorer);
Value R2(Scorer& scorer);
Value ExplainedVariance(Scorer& scorer);

}  // namespace tabserve::formulas
