#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/runtime/contract/batch.h"
#include "tabserve/runtime/contract/contract.h"
#include "tabserve/runtime/output.h"
#include "tabserve/runtime/plan/program.h"

namespace tabserve {
namespace fitted {
class Pipeline;
}

// A fitted pipeline, ready to answer. Immutable, so threads may share it; each brings its own
// batch and workspace.
//
//   batch.Fill(predictor.contract(), table);
//   predictor.Predict(batch, workspace, predictions);
//   if (batch.findings().refused()) ...
class Predictor {
 public:
  // Checks every index and size. The predictor keeps no reference to `pipeline`.
  static absl::StatusOr<Predictor> Create(const fitted::Pipeline& pipeline);
  // A predictor that stops before the model, for Transform.
  static absl::StatusOr<Predictor> CreateForTransform(const fitted::Pipeline& pipeline);

  // Answers a finished batch, and adds to its findings what only the steps can see: unknown values
  // and gaps in derived columns, and answers that are not finite. What refused rows get is
  // meaningless.
  void Predict(Batch& batch, Workspace& workspace, Predictions& predictions) const;

  // Like Predict, but hands over the cells of features() a block at a time.
  void Transform(Batch& batch, Workspace& workspace,
                 absl::FunctionRef<void(const Program::Results&)> take) const;

  const Contract& contract() const { return contract_; }
  // What the model receives.
  const Schema& features() const { return features_; }
  AnswerKind answer_kind() const { return answer_.kind; }
  // The number of outputs in a row.
  size_t answer_width() const { return answer_.outputs.size(); }
  // Empty for regression.
  std::span<const std::string> classes() const { return classes_; }
  // Present with two classes.
  std::optional<int> positive_class() const { return positive_class_; }
  std::optional<double> threshold() const { return threshold_; }
  // A rough cost, for deciding where to run a request.
  double nanoseconds_per_row() const { return program_.nanoseconds_per_row(); }

 private:
  struct Watch {
    Plan::Check check;
    // A position in the contract's reported names.
    int column;
  };

  static absl::StatusOr<Predictor> Compile(const fitted::Pipeline& pipeline, bool with_model);
  void AdoptCheck(const Plan::Check& check);

  Contract contract_;
  Schema features_;
  Answer answer_;
  std::vector<Watch> watches_;
  Program program_;
  std::vector<std::string> classes_;
  std::optional<int> positive_class_;
  std::optional<double> threshold_;
};

}  // namespace tabserve
