#include "tabserve/train/linear/models.h"

#include <algorithm>
#include <string>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/learner/class_checks.h"
#include "tabserve/train/linear/family.h"

namespace tabserve {
namespace {

using linear::Candidate;

// Least squares needs one step, and then one or two that remove rounding errors.
constexpr linear::Stopping kFullPrecision = {.max_steps = 30, .tolerance = 1e-10};

absl::Status CheckSolver(const std::string& solver, const std::vector<std::string>& known) {
  if (std::ranges::count(known, solver) > 0) return absl::OkStatus();
  return InputError("solver ", Quote(solver), " is not one of ", QuoteList(known),
                    ". Remove it: the choice has no effect.");
}

linear::Strength StrengthOf(const spec::LogisticRegression& settings) {
  const double total = 1 / settings.c();
  switch (settings.penalty()) {
    case spec::LogisticRegression::NONE:
      return {};
    case spec::LogisticRegression::L1:
      return {.l1 = total};
    case spec::LogisticRegression::L2:
      return {.l2 = total};
    default:
      return {total * settings.l1_ratio(), total * (1 - settings.l1_ratio())};
  }
}

}  // namespace

absl::StatusOr<Schema> PreviewLogisticRegression(const spec::LogisticRegression& settings,
                                                 const Schema&, PreviewContext& context) {
  if (!context.task.is_classification()) {
    return InputError(
        "logistic_regression predicts classes, and this task is regression. Use ridge or "
        "linear_regression, or set task: classification.");
  }
  RETURN_IF_ERROR(CheckSolver(
      settings.solver(), {"lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"}));
  RETURN_IF_ERROR(CheckClassWeight(settings.class_weight(), context.task));
  return Schema();
}

void FitLogisticRegression(std::span<const spec::LogisticRegression* const> family,
                           const Dataset& data, const FitContext& context, ModelSink sink) {
  // Rounding errors hide anything finer.
  constexpr double kFinestTolerance = 1e-9;
  std::vector<Candidate> candidates;
  for (const spec::LogisticRegression* settings : family) {
    candidates.push_back({&settings->class_weight(),
                          settings->fit_intercept(),
                          StrengthOf(*settings),
                          {settings->max_iter(), std::max(settings->tol(), kFinestTolerance)}});
  }
  FitFamily(linear::Objective::kLogLoss, candidates, data, context, sink);
}

absl::StatusOr<Schema> PreviewRidge(const spec::Ridge& settings, const Schema&,
                                    PreviewContext& context) {
  RETURN_IF_ERROR(CheckSolver(
      settings.solver(), {"auto", "cholesky", "lbfgs", "lsqr", "sag", "saga", "sparse_cg", "svd"}));
  RETURN_IF_ERROR(CheckClassWeight(settings.class_weight(), context.task));
  return Schema();
}

void FitRidge(std::span<const spec::Ridge* const> family, const Dataset& data,
              const FitContext& context, ModelSink sink) {
  std::vector<Candidate> candidates;
  for (const spec::Ridge* settings : family) {
    candidates.push_back({&settings->class_weight(),
                          settings->fit_intercept(),
                          {.l2 = settings->alpha()},
                          kFullPrecision});
  }
  FitFamily(linear::Objective::kSquaredError, candidates, data, context, sink);
}

absl::StatusOr<Schema> PreviewLinearRegression(const spec::LinearRegression&, const Schema&,
                                               PreviewContext& context) {
  if (!context.task.is_classification()) return Schema();
  return InputError(
      "linear_regression predicts a number, and this task is classification. Use "
      "logistic_regression, or set task: regression.");
}

void FitLinearRegression(std::span<const spec::LinearRegression* const> family, const Dataset& data,
                         const FitContext& context, ModelSink sink) {
  std::vector<Candidate> candidates;
  for (const spec::LinearRegression* settings : family) {
    candidates.push_back({.has_intercept = settings->fit_intercept(), .stopping = kFullPrecision});
  }
  FitFamily(linear::Objective::kSquaredError, candidates, data, context, sink);
}

}  // namespace tabserve
