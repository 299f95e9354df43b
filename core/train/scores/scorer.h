#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tabserve/train/scores/scored_rows.h"

namespace tabserve {

// Weighted counts of rows by true and predicted class.
class Confusion {
 public:
  explicit Confusion(int classes)
      : classes_(classes),
        cells_(static_cast<size_t>(classes) * classes),
        truly_(classes),
        predicted_(classes) {}

  void Add(int truth, int prediction, double weight) {
    cells_[truth * classes_ + prediction] += weight;
    truly_[truth] += weight;
    predicted_[prediction] += weight;
  }

  int classes() const { return classes_; }
  double at(int truth, int prediction) const { return cells_[truth * classes_ + prediction]; }
  double truly(int label) const { return truly_[label]; }
  double predicted(int label) const { return predicted_[label]; }

  // Each is undefined when its denominator is 0.
  std::optional<double> Precision(int label) const;
  std::optional<double> Recall(int label) const;
  std::optional<double> F1(int label) const;

 private:
  int classes_;
  std::vector<double> cells_, truly_, predicted_;
};

// The rows at or above one threshold, for one class against the others. Weighted.
struct Cut {
  double threshold;
  double true_positives;
  double false_positives;
};

// What scores are computed from. It keeps what several of them share, such as the sorted order, so
// use one scorer for all the scores of some rows. One thread at a time.
class Scorer {
 public:
  // Both must outlive the scorer.
  Scorer(const ScoredRows& rows, const Task& task);

  const ScoredRows& rows() const { return rows_; }
  const Task& task() const { return task_; }

  // The rows' own weights, or all 1, until Reweigh.
  std::span<const double> weights() const { return weights_; }
  // Counts each row that many times, as a bootstrap sample does.
  void Reweigh(std::span<const double> repeats);

  const Confusion& confusion();
  // One cut for each distinct score of the class, from the highest down, so the last holds the
  // totals. With `rival`, only rows of those two classes count. Valid until the next call.
  std::span<const Cut> Cuts(int class_position, std::optional<int> rival = std::nullopt);

  // The weighted mean of `of_row(row)`. Undefined if there is no weight.
  template <typename Function>
  std::optional<double> Mean(Function of_row) const {
    double sum = 0;
    double total = 0;
    for (size_t row = 0; row < weights_.size(); ++row) {
      sum += weights_[row] * of_row(row);
      total += weights_[row];
    }
    return total > 0 ? std::optional(sum / total) : std::nullopt;
  }

 private:
  struct Ranked {
    double score;
    RowIndex row;
    int truth;
  };

  const ScoredRows& rows_;
  const Task& task_;
  std::vector<double> weights_;
  std::optional<Confusion> confusion_;
  // By class; each is sorted when first needed.
  std::vector<std::vector<Ranked>> rankings_;
  std::vector<Cut> cuts_;
};

}  // namespace tabserve
