#pragma once

#include <string>

#include "tabserve/runtime/plan/program.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/v1/fitted/preparation.pb.h"
#include "tabserve/v1/spec/preparation.pb.h"
#include "tests/support/datasets.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {

using Names = std::vector<std::string>;

template <typename Settings>
absl::StatusOr<StepFit> TryFit(const std::string& settings, const Problem& problem,
                               Remarks* remarks = nullptr) {
  return FitStepOn(SettingsOf<Settings>(settings), problem, remarks);
}

template <typename Settings>
StepFit Fit(const std::string& settings, const Problem& problem, Remarks* remarks = nullptr) {
  return ValueOrThrow(TryFit<Settings>(settings, problem, remarks));
}

// What the step makes of the rows that it was fitted on.
template <typename Settings>
Dataset FitAndApply(const std::string& settings, const Problem& problem) {
  return Applied(Fit<Settings>(settings, problem), problem.data);
}

inline Dataset OneNumber(const std::vector<double>& cells) {
  return MakeDataset({NumberColumn("x", cells)});
}

inline Dataset OneCategory(const Names& cells, const Names& values = {}) {
  return MakeDataset({CategoryColumn("c", cells, values)});
}

inline std::vector<double> NumbersOf(const Dataset& data, size_t field = 0) {
  return {data.cells<double>(field).begin(), data.cells<double>(field).end()};
}

// How many cells the steps report as unknown.
size_t CountedUnknown(const StepFit& fit, const Dataset& data);

// How many kernels the server would run for these steps' results.
size_t KernelCount(const std::vector<FittedMessage>& steps, Schema input);

}  // namespace tabserve::testing
