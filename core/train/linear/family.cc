#include "tabserve/train/linear/family.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/learner/class_checks.h"
#include "tabserve/train/parallel.h"

namespace tabserve::linear {
namespace {

// A loss in the units that the solver likes: weights that average 1, and targets within [-1, 1].
struct Problem {
  std::unique_ptr<Loss> loss;
  fitted::Output::Link link = fitted::Output::IDENTITY;
  double weight_unit = 1;
  double target_origin = 0;
  double target_unit = 1;
  double tolerance_unit = 1;
};

std::vector<double> ScaledTargets(const RowFacts& facts, bool has_intercept, Problem& problem) {
  const auto [lowest, highest] = std::ranges::minmax(facts.target);
  if (has_intercept) problem.target_origin = std::clamp(0.0, lowest, highest);
  const double extent = std::max(highest - problem.target_origin, problem.target_origin - lowest);
  if (extent > 0) problem.target_unit = extent;
  std::vector<double> targets = facts.target;
  for (double& target : targets) target = (target - problem.target_origin) / problem.target_unit;
  return targets;
}

// 1 for the row's class and -1 for the others. Two classes need only the second's.
std::vector<double> SignedTargets(const RowFacts& facts, const Task& task) {
  const int first = task.is_binary() ? 1 : 0;
  std::vector<double> targets;
  for (size_t row = 0; row < facts.rows(); ++row) {
    for (int label = first; label < task.class_count(); ++label) {
      targets.push_back(label == facts.class_of(row) ? 1 : -1);
    }
  }
  return targets;
}

absl::StatusOr<Problem> MakeProblem(Objective objective, const Candidate& candidate,
                                    const RowFacts& facts, const Task& task) {
  ASSIGN_OR_RETURN(std::vector<double> weights, RowWeights(*candidate.class_weight, facts, task));
  if (task.is_classification()) RETURN_IF_ERROR(RequireTwoClasses(facts, weights, task));
  weights.resize(facts.rows(), 1);
  const size_t counted = weights.size() - std::ranges::count(weights, 0.0);
  if (counted == 0) return InputError("every row has a weight of 0. Give some rows more.");
  Problem problem{.weight_unit = std::reduce(weights.begin(), weights.end()) / counted};
  for (double& weight : weights) weight /= problem.weight_unit;

  if (objective == Objective::kLogLoss) {
    problem.link = task.is_binary() ? fitted::Output::SIGMOID : fitted::Output::SOFTMAX;
    problem.loss = LogLoss(facts.target, task.class_count(), std::move(weights));
    return problem;
  }
  if (task.is_classification()) problem.link = fitted::Output::MARGINS;
  std::vector<double> targets = task.is_classification()
                                    ? SignedTargets(facts, task)
                                    : ScaledTargets(facts, candidate.has_intercept, problem);
  problem.tolerance_unit = std::sqrt(Dot(targets.data(), targets.data(), targets.size()));
  problem.loss = SquaredLoss(std::move(targets), std::move(weights));
  return problem;
}

absl::StatusOr<ModelFit> ToFit(const Design& design, const Problem& problem, Solution& solution) {
  Vector coefficients = std::move(solution.coefficients);
  for (double& coefficient : coefficients) coefficient *= problem.target_unit;
  coefficients[0] += problem.target_origin;
  fitted::LinearModel model = design.ToModel(coefficients);
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!is_finite(solution.loss) || !std::ranges::all_of(model.coefficients(), is_finite) ||
      !std::ranges::all_of(model.intercepts(), is_finite)) {
    return InputError("the fit overflowed. Look for huge values in the features and the target.");
  }
  ModelFit fit{.link = problem.link};
  fit.importances.resize(model.coefficients_size() / model.intercepts_size());
  for (auto next = model.coefficients().begin(); next != model.coefficients().end();) {
    for (double& importance : fit.importances) importance += std::abs(*next++);
  }
  fit.model = Share(std::move(model));
  return fit;
}

void WarnOfDoubts(Objective objective, const Candidate& candidate, const Solution& solution,
                  const FitContext& context) {
  if (!solution.has_converged) {
    context.Warn(absl::StrCat(
        "The fit did not converge within ", Counted(candidate.stopping.max_steps, "iteration"),
        objective == Objective::kLogLoss ? ". Raise max_iter, or lower C."
                                         : ". Use ridge with a larger alpha."));
  } else if (objective == Objective::kLogLoss && candidate.strength.is_zero() &&
             solution.loss < 1e-3) {
    context.Warn(
        "The features separate the classes perfectly, so without a penalty the size of the "
        "coefficients is arbitrary. Use a penalty.");
  }
}

// Whether the result is the same from any starting point: the minimum is unique, and is reached.
bool CanStartAnywhere(const Candidate& candidate) {
  return candidate.strength.l2 > 0 && candidate.stopping.max_steps >= 30 &&
         candidate.stopping.tolerance <= 1e-4;
}

// Positions of candidates that have the same loss, each list from the strongest penalty down.
std::vector<std::vector<size_t>> Paths(std::span<const Candidate> candidates) {
  std::map<std::pair<bool, std::string>, std::vector<size_t>> by_loss;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    by_loss[{candidate.has_intercept, candidate.class_weight->SerializeAsString()}].push_back(i);
  }
  std::vector<std::vector<size_t>> paths;
  for (auto& [loss, path] : by_loss) {
    std::ranges::stable_sort(path, std::greater(),
                             [&](size_t i) { return candidates[i].strength.l2; });
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace

void FitFamily(Objective objective, std::span<const Candidate> candidates, const Dataset& data,
               const FitContext& context, ModelSink sink) {
  std::array<std::optional<Design>, 2> designs;
  for (const Candidate& candidate : candidates) {
    std::optional<Design>& design = designs[candidate.has_intercept];
    if (!design) design.emplace(data, candidate.has_intercept);
  }
  const std::vector<std::vector<size_t>> paths = Paths(candidates);
  std::vector<Solution> outcomes(candidates.size(), {.has_converged = true, .loss = 1});
  ParallelFor(paths.size(), [&](size_t index) {
    const std::vector<size_t>& path = paths[index];
    const Candidate& first = candidates[path.front()];
    const Design& design = *designs[first.has_intercept];
    const absl::StatusOr<Problem> problem =
        MakeProblem(objective, first, *data.facts, context.task);
    if (!problem.ok()) {
      for (const size_t position : path) sink(position, problem.status());
      return;
    }
    NewtonSolver solver(design, *problem->loss);
    for (const size_t position : path) {
      const Candidate& candidate = candidates[position];
      const auto [l1, l2] = candidate.strength;
      const auto [max_steps, tolerance] = candidate.stopping;
      if (!CanStartAnywhere(candidate)) solver.Restart();
      Solution& solution = outcomes[position];
      solution = solver.Minimize({l1 / problem->weight_unit, l2 / problem->weight_unit},
                                 {max_steps, tolerance * problem->tolerance_unit});
      absl::StatusOr<ModelFit> fit = ToFit(design, *problem, solution);
      if (fit.ok()) fit->is_sparse = l1 > 0 && l2 == 0;
      sink(position, std::move(fit));
    }
  });
  for (size_t i = 0; i < candidates.size(); ++i) {
    WarnOfDoubts(objective, candidates[i], outcomes[i], context);
  }
}

}  // namespace tabserve::linear
