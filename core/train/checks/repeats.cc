// Rows that are tested although the model was fitted on copies of them.
#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"

#include "tabserve/train/checks/row_hasher.h"
#include "tabserve/train/checks/rules.h"

namespace tabserve::checks {
namespace {

// The rows that a score is taken on. Under leave-one-out that is any row, so a fifth stands in.
Split TestedSplit(const Training& training) {
  const Folds& folds = training.validation->folds();
  if (!training.rows.test.empty() || folds.count == 0) return training.rows;
  if (!folds.is_pooled) return training.validation->JobAt(0).rows;
  std::vector<int32_t> fifths(training.rows.train.size());
  for (size_t i = 0; i < fifths.size(); ++i) fifths[i] = static_cast<int32_t>(i % 5);
  return SplitAtFold(fifths, 0).Of(training.rows.train);
}

}  // namespace

Warning RowsRepeat(const Training& training, std::span<const int> ids) {
  constexpr size_t kMostTested = 1000;
  constexpr double kLeastRepeats = 5;
  constexpr double kLeastShare = 0.05;
  const Split split = TestedSplit(training);
  const uint64_t seed = DeriveSeed(training.spec.seed(), "repeats");
  const std::vector<RowIndex> tested = SampleRows(training.problem, split.test, kMostTested, seed);
  if (tested.empty()) return std::nullopt;

  const RowHasher hasher(training.problem, ids);
  const std::vector<uint64_t> real = hasher.Hash(tested);
  const std::vector<uint64_t> decoys = hasher.HashDecoys(tested, seed);
  absl::flat_hash_map<uint64_t, bool> is_trained_on;
  for (const auto* hashes : {&real, &decoys}) {
    for (const uint64_t hash : *hashes) is_trained_on[hash] = false;
  }
  for (const uint64_t hash : hasher.Hash(split.train)) {
    if (const auto found = is_trained_on.find(hash); found != is_trained_on.end())
      found->second = true;
  }
  const auto count_repeats = [&](const std::vector<uint64_t>& hashes) {
    return static_cast<double>(
        std::ranges::count_if(hashes, [&](uint64_t hash) { return is_trained_on[hash]; }));
  };
  // A few columns of few values repeat by chance, and new rows will do so too.
  const double repeats = count_repeats(real);
  const auto rows = static_cast<double>(tested.size());
  if (repeats - 2 * count_repeats(decoys) < std::max(kLeastRepeats, kLeastShare * rows))
    return std::nullopt;
  return absl::StrFormat(
      "%s%.0f%% of the %s rows repeat a training row, so the scores partly measure memory. Remove "
      "the duplicate rows from the data, or set group_by to a column that they share.",
      tested.size() < split.test.size() ? "About " : "", 100 * repeats / rows,
      training.rows.test.empty() ? "validation" : "holdout");
}

}  // namespace tabserve::checks
