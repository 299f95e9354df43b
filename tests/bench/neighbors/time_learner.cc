// time_learner SPEC.yaml
//
// The spec's first step prepares the rows. Prints the seconds that the second, a step or a model,
// takes to fit on the training rows, and then to be applied to the holdout. The latter includes
// planning it, which is when a neighbor search is built.

#include <cstdio>

#include "tabserve/base/status.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/pipeline/estimator.h"
#include "tabserve/train/pipeline/fit_step.h"
#include "tabserve/train/problem/inputs.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/training/training.h"
#include "tests/bench/best_seconds.h"

namespace tabserve {
namespace {

// The least time that `work` takes, and its result.
template <typename Work>
auto Timed(Work work) {
  decltype(work()) result;
  std::printf("%.9f\n", BestSeconds([&] { result = work(); }));
  return result;
}

absl::Status Run(const std::string& spec_path) {
  ASSIGN_OR_RETURN(spec::Spec spec, LoadSpec(spec_path));
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, Prepare({std::move(spec)}));
  const Problem& problem = training->problem;
  const auto& [train_rows, test_rows] = training->rows;
  const auto& pipeline = training->spec.pipeline();
  const FitContext context = {problem.task};
  ASSIGN_OR_RETURN(const FittedInputs inputs,
                   FitInputs(problem, {problem.features}, train_rows, nullptr));
  ASSIGN_OR_RETURN(const StepResult prepared,
                   FitStep(pipeline[0], "first", EncodeRows(problem, inputs, train_rows), context));
  ASSIGN_OR_RETURN(const Dataset test,
                   ApplySteps(prepared.steps, EncodeRows(problem, inputs, test_rows)));

  if (pipeline.size() == 2) {
    ASSIGN_OR_RETURN(const ModelFit fit,
                     Timed([&] { return FitEstimator(pipeline[1], prepared.rows, context); }));
    return Timed([&] { return ApplyStep(*fit.model, test); }).status();
  }
  ASSIGN_OR_RETURN(const StepResult fit,
                   Timed([&] { return FitStep(pipeline[1], "second", prepared.rows, context); }));
  return Timed([&] { return ApplySteps(fit.steps, test); }).status();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  absl::Status status = tabserve::InputError("give the path of a spec");
  if (argc == 2) tabserve::WithThreads(0, [&] { status = tabserve::Run(argv[1]); });
  return tabserve::ReportExit("time_learner", status);
}
