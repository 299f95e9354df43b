// A row in the table of learners, and the ways to make one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tabserve/train/learner/fit.h"

namespace tabserve {

// What a learner's dataset may hold. Anything else is refused before it is called.
enum Takes : uint8_t {
  // Number fields and groups of indicators.
  kTakesNumbers = 1,
  kTakesCategories = 2,
  kTakesTextsAndDatetimes = 4,
  kTakesMissing = 8,
  kTakesAnything = 15,
  // The step only appends fields, and reads only those that its settings name.
  kAppends = 16 | kTakesAnything,
};

struct Learner {
  using Settings = google::protobuf::Message;

  const google::protobuf::Descriptor* settings_type;
  // A union of Takes.
  unsigned takes;

  // Checks the settings against the task and the fields, with no rows, so that an impossible
  // pipeline is refused at once. Here a field may be missing only if the table has gaps in it. A
  // step returns the fields that it would make, as nearly as it can tell; a model returns none.
  std::function<absl::StatusOr<Schema>(const Settings&, const Schema&, PreviewContext&)> preview;

  // Exactly one of these is set.
  std::function<absl::StatusOr<StepFit>(const Settings&, const Dataset&, const FitContext&)>
      fit_step;
  std::function<void(std::span<const Settings* const>, const Dataset&, const FitContext&,
                     ModelSink)>
      fit_models;
};

template <typename Settings>
using PreviewFunction = absl::StatusOr<Schema> (*)(const Settings&, const Schema&, PreviewContext&);

template <typename Settings>
Learner LearnerWithoutFit(unsigned takes, PreviewFunction<Settings> preview) {
  return {Settings::descriptor(), takes,
          [preview](const Learner::Settings& settings, const Schema& input,
                    PreviewContext& context) -> absl::StatusOr<Schema> {
            if (preview == nullptr) return input;
            return preview(static_cast<const Settings&>(settings), input, context);
          }};
}

// With no `preview`, the step is taken to keep its fields as they are.
template <typename Settings>
Learner StepLearner(unsigned takes,
                    absl::StatusOr<StepFit> (*fit)(const Settings&, const Dataset&,
                                                   const FitContext&),
                    PreviewFunction<Settings> preview = nullptr) {
  Learner learner = LearnerWithoutFit(takes, preview);
  learner.fit_step = [fit](const Learner::Settings& settings, const Dataset& data,
                           const FitContext& context) {
    return fit(static_cast<const Settings&>(settings), data, context);
  };
  return learner;
}

// A model fits a family of settings at once; see ModelSink. A single fit is a family of one.
template <typename Settings>
Learner ModelLearner(unsigned takes,
                     void (*fit)(std::span<const Settings* const>, const Dataset&,
                                 const FitContext&, ModelSink),
                     PreviewFunction<Settings> preview = nullptr) {
  Learner learner = LearnerWithoutFit(takes, preview);
  learner.fit_models = [fit](std::span<const Learner::Settings* const> family, const Dataset& data,
                             const FitContext& context, ModelSink sink) {
    std::vector<const Settings*> typed;
    for (const auto* settings : family) typed.push_back(static_cast<const Settings*>(settings));
    fit(typed, data, context, sink);
  };
  return learner;
}

}  // namespace tabserve
