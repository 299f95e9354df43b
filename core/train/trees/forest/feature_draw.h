#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/base/random.h"
#include "tabserve/train/trees/forest/splitter.h"

namespace tabserve::trees {

// Draws the features that a node chooses from, and shows them to the splitter. Features that are
// constant in the node count as drawn, but the draw goes on until one is not.
//
// What is constant in a node is constant below it, so that is remembered to save work. Nodes must
// come depth first.
class FeatureDraw {
 public:
  FeatureDraw(std::span<const ForestColumn> columns, size_t max_features);

  // `known` is what Search returned for the node's parent, or 0 for the root.
  size_t Search(Splitter& splitter, uint64_t seed, size_t known);

 private:
  struct Feature {
    int column;
    // An indicator's bin, and otherwise 0.
    uint16_t bin;
  };

  void SearchAll(Splitter& splitter, Random& random);
  void DrawOne(Random& random);
  // Returns whether any of the features drawn since the last call varies.
  bool SearchDrawn(Splitter& splitter);
  void MarkConstant(size_t flag);
  size_t FlagOfColumn(int column) const { return features_.size() + column; }

  std::span<const ForestColumn> columns_;
  size_t max_features_;
  std::vector<Feature> features_;
  // In ascending order between nodes, so that a node's draw depends only on its seed.
  std::vector<uint32_t> deck_;
  std::vector<uint32_t> swaps_;
  // The columns that have drawn features, and for each column the bins of those.
  std::vector<int> drawn_columns_;
  std::vector<std::vector<uint16_t>> drawn_bins_;
  // A flag for each feature and then for each column, and those that are set, oldest first.
  std::vector<uint8_t> is_constant_;
  std::vector<uint32_t> constants_;
};

}  // namespace tabserve::trees
