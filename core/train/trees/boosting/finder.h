#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tabserve/train/trees/bins.h"
#include "tabserve/train/trees/boosting/kernels.h"
#include "tabserve/v1/spec/trees.pb.h"

namespace tabserve::trees {

// Threads write to neighbouring ones, so each has its own cache lines.
struct alignas(64) Proposal {
  // Its column is -1 until a split is found that is worth making.
  BinSplit split;
  // Of both sides together.
  double merit = 0;
  Sums left = 0;
  // What the two new leaves are shrunk by.
  Penalties penalties;
};

// Finds the best split of one leaf, given its histogram. Immutable.
class SplitFinder {
 public:
  struct Leaf {
    Sums total;
    size_t rows;
    uint64_t seed;
  };

  // `is_feature_used` says which indicators may be split on.
  SplitFinder(const spec::GradientBoosting& settings, Units units, const Leaf& leaf,
              std::span<const uint8_t> is_feature_used);

  bool can_split() const { return 2 * least_hessian_ <= HessianOf(leaf_.total); }

  // Replaces `best` if the column at `index` has a better split.
  void Search(int index, const Bins& bins, const Sums* histogram, Proposal& best) const;

  // Twice the fall in the loss, in true units.
  double GainOf(const Proposal& proposal) const;

 private:
  struct Column {
    int index;
    const Bins& bins;
    const Sums* sums;
  };

  void SearchNumber(const Column& column, bool missing_goes_left, Proposal& best) const;
  void SearchSingles(const Column& column, Proposal& best) const;
  void SearchSets(const Column& column, Proposal& best) const;
  // Takes the division into `left` and the rest if it is allowed and better. The caller then
  // describes it.
  bool Improve(int column, Sums left, Penalties penalties, Proposal& best) const;
  double HessianOfRows(double rows) const { return (rows - 0.5) * hessian_per_row_; }

  const spec::GradientBoosting& settings_;
  Units units_;
  Leaf leaf_;
  std::span<const uint8_t> is_feature_used_;
  Penalties penalties_;
  double hessian_per_row_;
  int64_t least_hessian_;
  double least_merit_;
};

Penalties PenaltiesOf(const spec::GradientBoosting& settings, Units units);

}  // namespace tabserve::trees
