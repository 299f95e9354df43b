#include "tabserve/train/scores/scorer.h"

#include <algorithm>

namespace tabserve {
namespace {

std::optional<double> Ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

}  // namespace

std::optional<double> Confusion::Precision(int label) const {
  return Ratio(at(label, label), predicted(label));
}

std::optional<double> Confusion::Recall(int label) const {
  return Ratio(at(label, label), truly(label));
}

std::optional<double> Confusion::F1(int label) const {
  return Ratio(2 * at(label, label), truly(label) + predicted(label));
}

Scorer::Scorer(const ScoredRows& rows, const Task& task)
    : rows_(rows), task_(task), weights_(rows.facts.weights), rankings_(task.class_count()) {
  weights_.resize(rows.rows(), 1);
}

void Scorer::Reweigh(std::span<const double> repeats) {
  for (size_t row = 0; row < weights_.size(); ++row)
    weights_[row] = rows_.facts.weight_of(row) * repeats[row];
  confusion_.reset();
}

const Confusion& Scorer::confusion() {
  if (!confusion_) {
    confusion_.emplace(task_.class_count());
    for (size_t row = 0; row < weights_.size(); ++row) {
      confusion_->Add(rows_.facts.class_of(row), rows_.predictions.labels[row], weights_[row]);
    }
  }
  return *confusion_;
}

std::span<const Cut> Scorer::Cuts(int class_position, std::optional<int> rival) {
  std::vector<Ranked>& ranking = rankings_[class_position];
  if (ranking.empty()) {
    ranking.reserve(weights_.size());
    for (RowIndex row = 0; row < weights_.size(); ++row) {
      ranking.push_back({rows_.score_for(row, class_position), row, rows_.facts.class_of(row)});
    }
    std::ranges::sort(ranking, std::greater(), &Ranked::score);
  }
  cuts_.resize(ranking.size());
  size_t count = 0;
  Cut cut = {};
  for (size_t i = 0; i < ranking.size(); ++i) {
    const auto [score, row, truth] = ranking[i];
    const bool is_positive = truth == class_position;
    const bool is_negative = rival ? truth == *rival : !is_positive;
    cut = {score, cut.true_positives + weights_[row] * is_positive,
           cut.false_positives + weights_[row] * is_negative};
    cuts_[count] = cut;
    count += i + 1 == ranking.size() || ranking[i + 1].score != score ? 1 : 0;
  }
  return std::span(cuts_).first(count);
}

}  // namespace tabserve
