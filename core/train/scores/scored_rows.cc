#include "tabserve/train/scores/scored_rows.h"

#include <algorithm>
#include <utility>

namespace tabserve {

void ScoredRows::Append(const ScoredRows& more) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  refused += more.refused;
  if (more.rows() == 0) return;
  facts.Append(more.facts);
  append(predictions.outputs, more.predictions.outputs);
  append(predictions.labels, more.predictions.labels);
  predictions.rows += more.predictions.rows;
  predictions.width = more.predictions.width;
  kind = more.kind;
}

ScoredRows ConstantBaseline(const RowFacts& train, RowFacts test, const Task& task) {
  const bool has_classes = task.is_classification();
  std::vector<double> answer(has_classes ? task.class_count() : 1);
  double total = 0;
  for (size_t row = 0; row < train.rows(); ++row) {
    const double weight = train.weight_of(row);
    answer[has_classes ? train.class_of(row) : 0] +=
        has_classes ? weight : weight * train.target[row];
    total += weight;
  }
  for (double& part : answer) part /= total;

  ScoredRows baseline{.facts = std::move(test),
                      .kind = has_classes ? AnswerKind::kProbabilities : AnswerKind::kValues};
  Predictions& predictions = baseline.predictions;
  predictions.rows = baseline.rows();
  predictions.width = answer.size();
  predictions.outputs.resize(predictions.rows * answer.size());
  for (size_t row = 0; row < predictions.rows; ++row) {
    std::ranges::copy(answer, predictions.outputs.data() + row * answer.size());
  }
  if (has_classes) {
    predictions.labels.assign(predictions.rows,
                              static_cast<Code>(std::ranges::max_element(answer) - answer.begin()));
  }
  return baseline;
}

}  // namespace tabserve
