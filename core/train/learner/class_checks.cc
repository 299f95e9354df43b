#include "tabserve/train/learner/class_checks.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {

absl::Status CheckClassWeight(const spec::ClassWeight& class_weight, const Task& task) {
  RowFacts one_of_each;
  for (int label = 0; label < task.class_count(); ++label) one_of_each.target.push_back(label);
  return RowWeights(class_weight, one_of_each, task).status();
}

absl::Status RequireTwoClasses(const RowFacts& facts, std::span<const double> weights,
                               const Task& task) {
  int found = -1;
  for (size_t row = 0; row < facts.rows(); ++row) {
    if (!weights.empty() && weights[row] == 0) continue;
    if (found >= 0 && facts.class_of(row) != found) return absl::OkStatus();
    found = facts.class_of(row);
  }
  if (found < 0) return InputError("every row has a weight of 0. Give some rows more.");
  return InputError(
      "it needs two classes, but every row that it fits on and that has some weight is ",
      Quote(task.classes[found]), ". Give it rows of another class.");
}

}  // namespace tabserve
