#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/pipeline/fit_step.h"
#include "tabserve/train/problem/inputs.h"
#include "tabserve/train/scores/scored_rows.h"

namespace tabserve {
namespace fitted {
class Pipeline;
}

// A fitted pipeline in pieces, which the candidates of a search share.
struct FittedPipeline {
  std::shared_ptr<const FittedInputs> inputs;
  FittedSteps steps;
  std::string model_path;
  ModelFit model;
  fitted::Output output;

  fitted::Pipeline ToMessage() const;

  // Answers those rows of the problem's table.
  absl::StatusOr<ScoredRows> Predict(const Problem& problem, std::span<const RowIndex> rows) const;
};

// The output stage of a model that has no calibration and no threshold.
fitted::Output PlainOutput(const Task& task, fitted::Output::Link link);

// Takes a model's raw scores through an output stage. `asked` is the number of rows that went into
// the pipeline. Fails if an answer is not finite.
absl::StatusOr<ScoredRows> AnswerScores(const fitted::Output& output, const Dataset& scores,
                                        size_t asked);

}  // namespace tabserve
