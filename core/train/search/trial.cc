#include "tabserve/train/search/trial.h"

#include <cmath>

#include "tabserve/base/status.h"

namespace tabserve {

ScoreSummary Summarize(const std::vector<FoldResult>& folds, size_t score) {
  ScoreSummary summary = {};
  const auto count = static_cast<double>(folds.size());
  for (const FoldResult& fold : folds)
    summary.mean += summary.folds.emplace_back(fold.scores[score]);
  summary.mean /= count;
  for (const double value : summary.folds)
    summary.spread += (value - summary.mean) * (value - summary.mean);
  summary.spread = std::sqrt(summary.spread / count);
  return summary;
}

absl::Status Trial::failure() const {
  RETURN_IF_ERROR(candidate.status());
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    RETURN_IF_ERROR(Within(absl::StrCat("fold ", fold + 1), folds[fold].status));
  }
  return absl::OkStatus();
}

size_t Trial::refused_rows() const {
  size_t rows = 0;
  for (const FoldResult& fold : folds) rows += fold.refused_rows;
  return rows;
}

}  // namespace tabserve
