// The last stage of a pipeline: from a model's raw scores to the answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/plan/program.h"

namespace tabserve {
namespace fitted {
class Output;
}

enum class AnswerKind : uint8_t {
  kValues,         // Regression: one number a row.
  kProbabilities,  // One for each class.
  kScores,         // One for each class, or with two classes only the second's.
};

struct Predictions {
  size_t rows = 0;
  // The number of outputs in a row.
  size_t width = 0;
  // Row-major values, probabilities or scores.
  Buffer<double> outputs;
  // Positions in the classes. Empty for regression.
  Buffer<Code> labels;
};

// The fields that hold the answer once a plan has run.
struct Answer {
  AnswerKind kind = AnswerKind::kValues;
  Schema outputs;
  // Absent for regression.
  std::optional<Field> label;

  // The fields that a program must be compiled for.
  Schema Fields() const;
  void Prepare(size_t rows, Predictions& predictions) const;
  // Copies one block into its place in prepared predictions.
  void Collect(const Program::Results& block, Predictions& predictions) const;
};

// Adds the link, calibration, inverse target transform and threshold to `plan`.
absl::StatusOr<Answer> PlanOutput(const fitted::Output& output, const Schema& scores, Plan& plan);

}  // namespace tabserve
