#pragma once

#include <cstddef>
#include <cstdint>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tabserve/train/trees/boosting/finder.h"
#include "tabserve/train/trees/boosting/matrix.h"
#include "tabserve/train/trees/boosting/shard.h"
#include "tabserve/train/trees/grown_tree.h"

namespace tabserve::trees {

// Grows one tree after another, each by always splitting the leaf that gains most.
//
//   std::vector<double> values = grower.Grow(job);
//   GrownTree tree = grower.Finish(values, scores);
//
// Threads divide the rows of a tall table among them, and the panels of a wide one.
class LeafGrower {
 public:
  struct Job {
    const Sums* gradients;
    Units units;
    Bag bag;
    uint64_t seed;
  };

  // The first two must outlive the grower. The number of threads never shows in a tree.
  LeafGrower(const spec::GradientBoosting& settings, const BinMatrix& matrix, size_t rows,
             size_t threads);

  // Returns the Newton step of each leaf.
  std::vector<double> Grow(const Job& job);
  // The bag's rows in a leaf, ascending.
  std::vector<RowIndex> RowsOf(int leaf) const;
  // Gives the leaves their values, and adds those to the scores of all rows.
  GrownTree Finish(std::span<const double> values, double* scores);

 private:
  struct Leaf {
    GrownTree::Link link;
    int depth = 0;
    Sums total = 0;
    Penalties penalties;
    // These are kept only while the leaf may yet be split.
    Buffer<Sums> histogram;
    Proposal best;
  };

  Sums RootTotal() const;
  void DrawFeatures();
  // The leaf becomes its own left child.
  void Split(int left, double gain);
  bool IsLeftSmaller(int leaf, const Fork& fork) const;
  // Runs `prepare` on each shard, and then counts that shard's rows in the leaf.
  void Count(int leaf, size_t rows_prepared, absl::FunctionRef<void(Shard&)> prepare);
  // Adds up the shards' counts, takes them out of the histogram of `sibling`, if any, and queues
  // the best splits of both.
  void Search(int counted, int sibling);
  void Queue(int leaf, const SplitFinder& finder, std::span<Proposal> proposals);
  size_t RowCount(int leaf) const;

  const spec::GradientBoosting& settings_;
  const BinMatrix& matrix_;
  bool is_parallel_;
  // Sets of columns that are searched as one task.
  std::vector<std::vector<int>> slices_;
  std::vector<Shard> shards_;
  // The histograms of all shards but the first.
  std::vector<Buffer<Sums>> partials_;
  std::vector<Buffer<Sums>> spare_histograms_;
  std::vector<int> features_;
  std::vector<uint8_t> is_feature_used_;
  std::vector<uint8_t> is_column_used_;
  // One for each slice, for each of two leaves.
  std::vector<Proposal> proposals_;

  Job job_{};
  GrownTree tree_;
  std::vector<Leaf> leaves_;
  // The gain and the negated position of each leaf that has a split.
  std::priority_queue<std::pair<double, int>> queue_;
};

}  // namespace tabserve::trees
