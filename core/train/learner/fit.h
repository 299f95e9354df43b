// What learners return. A learner is a function from settings and rows to fitted messages:
//
//   absl::StatusOr<StepFit> FitStandardScaler(const spec::StandardScaler&, const Dataset&,
//                                             const FitContext&);
//
// Its dataset has at least one row and one field, and only what its row in the table of learners
// says that it takes. Its errors need not name the step: the caller adds that.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/learner/context.h"
#include "tabserve/v1/fitted/output.pb.h"

namespace tabserve {

// One of the messages that fitted::Step can hold.
using FittedMessage = std::shared_ptr<const google::protobuf::Message>;

template <typename Fitted>
FittedMessage Share(Fitted fitted) {
  return std::make_shared<const Fitted>(std::move(fitted));
}

struct StepFit {
  // Applied in order to every row that is predicted. Usually one; none for a resampler.
  std::vector<FittedMessage> steps;
  // The rows that the next step fits on, where they are not simply these steps applied to this
  // step's rows: a cross-fitted encoder changes their values, and a resampler their number.
  std::optional<Dataset> rows;
};

struct ModelFit {
  FittedMessage model;
  fitted::Output::Link link = fitted::Output::IDENTITY;
  // One for each feature, not negative. Empty if the model has none.
  std::vector<double> importances;
  // Whether an L1 penalty has set the importance of useless features to 0.
  bool is_sparse = false;
  // Whether the settings ask for probabilities that only calibration can give.
  bool needs_calibration = false;
  // Boosting: the mean loss after each round. The second is empty without early stopping.
  std::vector<double> training_loss;
  std::vector<double> validation_loss;
};

// A search hands a model all the settings that it will try on the same rows, so that it can share
// work among them. The model calls this once for each, with its position, in any order and from any
// thread. Each must score as it would have if fitted alone.
using ModelSink = absl::FunctionRef<void(size_t position, absl::StatusOr<ModelFit> fit)>;

}  // namespace tabserve
