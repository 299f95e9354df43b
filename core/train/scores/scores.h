// The table of scores.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/train/scores/scorer.h"

namespace tabserve {

struct Score {
  enum Tasks : uint8_t { kBinary = 1, kMulticlass = 2, kClasses = 3, kRegression = 4 };
  enum Reads : uint8_t { kLabels, kRanks, kProbabilities, kValues };
  enum Best : uint8_t { kHighest, kLowest };

  absl::string_view name;
  Tasks tasks;
  // The tasks for which it is reported without being asked for.
  unsigned usual_for;
  Reads reads;
  Best best;
  std::optional<double> (*compute)(Scorer&);
  // Completes "it is undefined because ...".
  absl::string_view undefined_when;

  // Empty where the score is undefined, which includes needing probabilities that the rows lack.
  std::optional<double> Of(Scorer& scorer) const;
  // The value with the sign that makes higher better.
  double Merit(double value) const { return best == kHighest ? value : -value; }
};

// Also takes scikit-learn's scorer names. Fails if the score does not suit the task.
absl::StatusOr<const Score*> FindScore(absl::string_view name, const Task& task);

// The scores that are reported for a holdout.
std::vector<const Score*> UsualScores(const Task& task, AnswerKind kind);

// The score that selects when the spec names none: ROC AUC, or average precision when positives are
// under a tenth of the rows; macro F1 for many classes; RMSE for regression.
absl::string_view DefaultScore(const Task& task, const RowFacts& facts);

}  // namespace tabserve
