// time_report SPEC MODELS: trains once, and prints the seconds that the training, the checks and
// report.html took.
#include <cstdio>

#include "nlohmann/json.hpp"

#include "tabserve/base/status.h"
#include "tabserve/base/stopwatch.h"
#include "tabserve/report/training/training_report.h"
#include "tabserve/train/checks/checks.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/seal/seal.h"
#include "tabserve/train/spec/load.h"

namespace tabserve {
namespace {

absl::Status Run(const std::string& spec, const std::string& models) {
  const Stopwatch whole;
  TrainingRequest request{.repository = models};
  ASSIGN_OR_RETURN(request.spec, LoadSpec(spec));
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, Prepare(std::move(request)));
  RETURN_IF_ERROR(Train(*training, {}));
  const Stopwatch checking;
  RunChecks(*training);
  const double checks = checking.seconds();
  double report = 0;
  const auto render = [&](const Json& metadata) {
    const Stopwatch rendering;
    std::string page = TrainingReport(*training, metadata);
    report = rendering.seconds();
    return page;
  };
  RETURN_IF_ERROR(Seal(*training, {models}, render).status());
  std::printf("%g %g %g\n", whole.seconds() - checks - report, checks, report);
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  absl::Status status = tabserve::InputError("usage: time_report SPEC MODELS");
  if (argc == 3) tabserve::WithThreads(0, [&] { status = tabserve::Run(argv[1], argv[2]); });
  return tabserve::ReportExit("time_report", status);
}
