#include "tabserve/train/splits/inner.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"

#include "tabserve/base/status.h"
#include "tabserve/train/splits/draw.h"
#include "tabserve/train/splits/kfold.h"

namespace tabserve {
namespace {

// The rows that no resampler made, and the way back from a split of them to a split of all.
class RealRows {
 public:
  explicit RealRows(const RowFacts& all) : all_(all) {
    if (all.is_synthetic.empty()) return;
    for (RowIndex row = 0; row < all.rows(); ++row) {
      if (all.is_synthetic[row] == 0) positions_.push_back(row);
    }
    real_ = all.Take(positions_);
  }

  const RowFacts& facts() const { return real_ ? *real_ : all_; }

  Strata strata(const Task& task) const {
    return task.is_classification() ? Strata::ByClass(facts()) : Strata::Single(facts().rows());
  }

  Split Widen(Split split) const {
    if (!real_) return split;
    split = split.Of(positions_);
    absl::flat_hash_set<RowIndex> trained;
    for (const RowIndex row : split.train) trained.insert(all_.origin[row]);
    for (RowIndex row = 0; row < all_.rows(); ++row) {
      if (all_.is_synthetic[row] != 0 && trained.contains(all_.origin[row]))
        split.train.push_back(row);
    }
    std::ranges::sort(split.train);
    return split;
  }

 private:
  const RowFacts& all_;
  std::vector<RowIndex> positions_;
  std::optional<RowFacts> real_;
};

bool HasBothSides(const Split& split) { return !split.train.empty() && !split.test.empty(); }

absl::Status TooFew(const RowFacts& facts) {
  return InputError("the ", facts.rows(), " rows being fitted have too few ",
                    !facts.order.empty()   ? "distinct times"
                    : facts.groups.empty() ? "rows"
                                           : "groups",
                    " to be split again.");
}

}  // namespace

absl::StatusOr<std::vector<Split>> InnerFolds(const RowFacts& facts, const Task& task, int folds,
                                              std::optional<uint64_t> seed) {
  const RealRows real(facts);
  const size_t rows = real.facts().rows();
  folds = static_cast<int>(std::min<size_t>(folds, rows));
  if (folds < 2) return TooFew(facts);
  std::vector<Split> splits;
  if (!facts.order.empty()) {
    const Timeline timeline(real.facts());
    for (size_t fold = 1; fold <= folds; ++fold) {
      splits.push_back(timeline.Cut(rows * fold / (folds + 1), rows * (fold + 1) / (folds + 1), 0,
                                    DeriveSeed(seed.value_or(0), fold)));
    }
  } else {
    const std::vector<int32_t> fold_of_row =
        facts.groups.empty()
            ? AssignRows(real.strata(task), folds, seed)
            : AssignGroups(Strata::ByLabel(real.facts().groups), real.strata(task), folds, seed);
    for (int fold = 0; fold < folds; ++fold) splits.push_back(SplitAtFold(fold_of_row, fold));
  }
  std::erase_if(splits, std::not_fn(HasBothSides));
  if (splits.size() < 2) return TooFew(facts);
  for (Split& split : splits) split = real.Widen(std::move(split));
  return splits;
}

absl::StatusOr<Split> InnerHoldout(const RowFacts& facts, const Task& task, double share,
                                   uint64_t seed) {
  const RealRows real(facts);
  const size_t rows = real.facts().rows();
  const size_t test = ShareOf(share, rows);
  if (test >= rows) return TooFew(facts);
  Split split = DrawSplit(real.facts(), real.strata(task), {rows - test, test}, seed);
  if (!HasBothSides(split)) return TooFew(facts);
  return real.Widen(std::move(split));
}

}  // namespace tabserve
