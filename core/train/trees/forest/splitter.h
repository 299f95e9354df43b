#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tabserve/train/trees/forest/tally.h"

namespace tabserve::trees {

// Gini impurity is the variance of the classes' indicators.
enum class Impurity : uint8_t { kVariance, kEntropy, kPoisson };

struct SplitRules {
  Impurity impurity;
  size_t totals_size;
  size_t fewest_leaf_rows;
};

// Finds a node's best split among the columns that it is shown. The first of equals wins.
class Splitter {
 public:
  Splitter(std::span<const ForestColumn> columns, const SplitRules& rules);

  // Starts on a node. The samples must last until the next one.
  void Begin(std::span<const Sample> samples);

  // Starts fetching the cells of a column that is about to be searched.
  void Prefetch(int column) const;

  // Tries a column: of a group of indicators, only the bins in `indicators`, unless that is empty.
  // Afterwards, tally() is the column's.
  void Search(int column, std::span<const uint16_t> indicators);

  std::span<const double> totals() const { return totals_; }
  const Tally& tally() const { return tally_; }
  // Its column is -1 if no split is allowed.
  const BinSplit& best() const { return best_; }
  // The fall in impurity, times the node's weight.
  double best_gain() const { return best_gain_; }

 private:
  // The first `bins` of some order, which hold `rows` samples.
  struct Prefix {
    size_t bins;
    double rows;
  };

  void SearchNumber(int column);
  void SearchCategory(int column);
  void SearchCategoryBy(int column, size_t sum);

  // The best way to put `start` and the first few of `order` on one side, if it beats all so far.
  std::optional<Prefix> Improve(const double* start, std::span<const uint16_t> order);
  template <size_t kSize, Impurity kImpurity>
  std::optional<Prefix> ImproveWith(const double* start, std::span<const uint16_t> order);

  std::span<const ForestColumn> columns_;
  SplitRules rules_;
  Tally tally_;
  std::span<const Sample> samples_;
  std::vector<double> totals_;
  BinSplit best_;
  double best_gain_ = 0;

  const std::vector<double> no_totals_;
  std::vector<double> side_;
  std::vector<std::pair<double, uint16_t>> ranked_;
  std::vector<uint16_t> order_;
  std::vector<size_t> sums_;
};

}  // namespace tabserve::trees
