// The parts of the output stage that are learned from out-of-fold predictions.
#pragma once

#include "tabserve/train/pipeline/fit_candidates.h"

namespace tabserve {

// Refuses a threshold or a calibration that does not suit the task.
absl::Status CheckDecisions(const spec::Spec& spec, const Task& task);

// Adds calibration, and with `tunes_threshold` a tuned threshold, to a pipeline that was fitted for
// `job`, where the spec or the model asks for them. To that end it refits the whole pipeline on
// inner folds of the job's training rows.
absl::Status FitDecisions(const Experiment& experiment, const FitJob& job,
                          const Candidate& candidate, bool tunes_threshold,
                          FittedPipeline& pipeline);

}  // namespace tabserve
