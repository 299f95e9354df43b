// A tree as the learners build it, and the way from there to its fitted form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tabserve/train/trees/bins.h"

namespace tabserve {
namespace fitted {
class Tree;
}

namespace trees {

// Which splits of a tree to keep.
struct Cut {
  int max_depth = std::numeric_limits<int>::max();
  size_t fewest_rows = 0;
  // The splits that gain most are kept, of those whose parents are.
  int max_leaves = std::numeric_limits<int>::max();
};

class GrownTree {
 public:
  // Where a node hangs. The default is the root.
  struct Link {
    int parent = -1;
    bool is_right = false;
  };

  // What a split did.
  struct Outcome {
    double gain;
    size_t rows;
    // What the node would hold as a leaf. Needed only if the tree may be cut there.
    std::span<const double> values;
  };

  // Returns the split's position, for the links of its children.
  int AddSplit(Link link, const Bins& bins, const BinSplit& split, const Outcome& outcome);
  // Of many classes' shares, those that name one class alone are stored once.
  void AddLeaf(Link link, std::span<const double> values);

  bool has_splits() const { return !splits_.empty(); }

  // Fills an empty tree, and returns the gain of each of its splits.
  std::vector<double> Export(const Cut& cut, fitted::Tree& tree) const;

 private:
  struct Split {
    double threshold;
    double gain;
    int feature;
    int children[2];
    RowIndex rows;
    // A category's members end here, and begin where those of the split before end.
    uint32_t members_end;
    bool is_category;
    bool missing_goes_left;
  };

  void Attach(Link link, int child);
  // The position of each split among those that are kept, or -1.
  std::vector<int> KeptPositions(const Cut& cut) const;
  // Takes all but the best splits out of such positions.
  void LimitLeaves(int max_leaves, std::vector<int>& positions) const;

  std::vector<Split> splits_;
  std::vector<Code> members_;
  std::vector<double> split_values_;
  std::vector<double> leaf_values_;
  int leaf_count_ = 0;
  // By class, the leaf that holds that class alone, or -1.
  std::vector<int> pure_leaves_;
};

// Scales `importances` to add up to 1, unless they are all 0.
void Normalize(std::span<double> importances);

}  // namespace trees
}  // namespace tabserve
