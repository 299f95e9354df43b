#include "tabserve/train/learner/class_weights.h"

#include <algorithm>
#include <numeric>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/v1/spec/options.pb.h"

namespace tabserve {
namespace {

std::vector<double> BalancedWeights(const RowFacts& facts, int class_count) {
  std::vector<double> weights(class_count);
  for (size_t row = 0; row < facts.rows(); ++row)
    weights[facts.class_of(row)] += facts.weight_of(row);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const auto present = static_cast<double>(class_count - std::ranges::count(weights, 0.0));
  for (double& weight : weights) weight = weight == 0 ? 0 : total / (present * weight);
  return weights;
}

}  // namespace

absl::StatusOr<int> FindClass(const Task& task, absl::string_view label) {
  const auto& classes = task.classes;
  auto found = std::ranges::find(classes, label);
  if (found == classes.end()) {
    const std::optional<double> number = ParseNumber(label);
    found = std::ranges::find(classes, number ? FormatNumber(*number) : FoldCase(label), FoldCase);
  }
  if (found != classes.end()) return found - classes.begin();
  return InputError(Quote(label), " is not a class. The classes are ", QuoteList(classes), ".");
}

absl::StatusOr<std::vector<double>> RowWeights(const spec::ClassWeight& class_weight,
                                               const RowFacts& facts, const Task& task) {
  if (!class_weight.has_rule() && class_weight.by_class().empty()) return facts.weights;
  if (!task.is_classification()) {
    return InputError("class_weight is for classes, and this task is regression. Remove it.");
  }
  if (class_weight.rule() == spec::ClassWeight::BALANCED_SUBSAMPLE) {
    return InputError("class_weight: balanced_subsample is for random_forest. Use balanced.");
  }
  std::vector<double> by_class = class_weight.has_rule()
                                     ? BalancedWeights(facts, task.class_count())
                                     : std::vector<double>(task.class_count(), 1);
  for (const auto& entry : class_weight.by_class()) {
    ASSIGN_OR_RETURN(const int position, Within("class_weight", FindClass(task, entry.key())));
    by_class[position] = entry.value();
  }
  std::vector<double> weights(facts.rows());
  for (size_t row = 0; row < facts.rows(); ++row) {
    weights[row] = facts.weight_of(row) * by_class[facts.class_of(row)];
  }
  if (std::ranges::count(weights, 0.0) == std::ssize(weights)) {
    return InputError("class_weight leaves every row with a weight of 0. Give a class more.");
  }
  return weights;
}

}  // namespace tabserve
