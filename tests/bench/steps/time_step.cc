// time_step SPEC.yaml
//
// Prints the seconds that the spec's first step takes to fit, and then to be applied. As a peer's
// fit_transform and transform do, both start from columns in memory and store their whole result.

#include <cstdio>

#include "tabserve/base/status.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/pipeline/fit_step.h"
#include "tabserve/train/problem/inputs.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/training/training.h"
#include "tests/bench/best_seconds.h"

namespace tabserve {
namespace {

absl::Status Run(const std::string& spec_path) {
  ASSIGN_OR_RETURN(spec::Spec spec, LoadSpec(spec_path));
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, Prepare({std::move(spec)}));
  const Problem& problem = training->problem;
  const std::vector<RowIndex>& rows = training->rows.train;
  ASSIGN_OR_RETURN(const FittedInputs inputs,
                   FitInputs(problem, {problem.features}, rows, nullptr));
  const Dataset data = EncodeRows(problem, inputs, rows);

  const auto fit = [&] {
    return FitStep(training->spec.pipeline(0), "step", data, {problem.task});
  };
  ASSIGN_OR_RETURN(const StepResult fitted, fit());
  const auto apply = [&] { return ApplySteps(fitted.steps, data); };
  RETURN_IF_ERROR(apply().status());
  std::printf("%.9f\n", BestSeconds([&] { fit().IgnoreError(); }));
  std::printf("%.9f\n", BestSeconds([&] { apply().IgnoreError(); }));
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  absl::Status status = tabserve::InputError("give the path of a spec");
  if (argc == 2) tabserve::WithThreads(0, [&] { status = tabserve::Run(argv[1]); });
  return tabserve::ReportExit("time_step", status);
}
