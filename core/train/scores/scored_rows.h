#pragma once

#include <cstddef>
#include <span>

#include "tabserve/runtime/output.h"
#include "tabserve/train/data/dataset.h"
#include "tabserve/train/learner/context.h"

namespace tabserve {

// Predictions beside the truth.
struct ScoredRows {
  RowFacts facts;
  AnswerKind kind = AnswerKind::kValues;
  Predictions predictions;
  // Rows that were to be scored but that the pipeline refuses, as the server would.
  size_t refused = 0;

  size_t rows() const { return facts.rows(); }
  // Regression: the predicted value.
  double value(size_t row) const { return predictions.outputs[row]; }
  // The class's probability, or its decision score where there are none.
  double score_for(size_t row, int class_position) const {
    if (predictions.width == 1) return class_position == 1 ? value(row) : -value(row);
    return predictions.outputs[row * predictions.width + class_position];
  }

  void Append(const ScoredRows& more);
};

// What a model that ignores the features would answer for `test`: the mean or the classes' shares
// in `train`.
ScoredRows ConstantBaseline(const RowFacts& train, RowFacts test, const Task& task);

}  // namespace tabserve
