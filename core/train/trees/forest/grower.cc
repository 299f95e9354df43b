#include "tabserve/train/trees/forest/grower.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tabserve/base/random.h"
#include "tabserve/train/trees/forest/feature_draw.h"

namespace tabserve::trees {
namespace {

// Gives every class among the samples the same total weight.
void Balance(const ForestPlan& plan, std::span<Sample> samples) {
  const auto class_of = [&](const Sample& sample) {
    return static_cast<size_t>(plan.targets[sample.row]);
  };
  std::vector<double> totals(plan.balanced_classes);
  for (const Sample& sample : samples) totals[class_of(sample)] += sample.weight;
  for (Sample& sample : samples) {
    const double factor = static_cast<double>(samples.size()) / totals[class_of(sample)];
    sample.weight *= factor;
    sample.amount *= factor;
  }
}

Buffer<Sample> DrawSamples(const ForestPlan& plan, uint64_t seed) {
  std::vector<uint32_t> times(plan.rows.size(), plan.draws == 0);
  Random random(seed);
  for (size_t draw = 0; draw < plan.draws; ++draw) ++times[random.Below(times.size())];

  const bool has_one_sum = plan.rules.totals_size == kOneSumSize;
  Buffer<Sample> samples(times.size());
  size_t count = 0;
  for (size_t i = 0; i < times.size(); ++i) {
    const RowIndex row = plan.rows[i];
    const double weight = times[i] * (plan.weights.empty() ? 1 : plan.weights[row]);
    const double target = plan.targets[row];
    samples[count] = has_one_sum ? Sample{row, 0, weight, weight * target}
                                 : Sample{row, static_cast<uint32_t>(target), weight, weight};
    count += times[i] > 0;
  }
  samples.resize(count);
  if (plan.balanced_classes > 0) Balance(plan, samples);
  return samples;
}

// Writes the samples that go left to the front of `out`, and the others to its back. Each side
// keeps its rows in order, if reversed, which is all that the prefetcher needs.
template <typename GoesLeft>
size_t Divide(std::span<const Sample> samples, const uint16_t* cells, GoesLeft goes_left,
              Sample* out) {
  size_t left = 0;
  size_t right = samples.size() - 1;
  for (const Sample& sample : samples) {
    const size_t is_left = goes_left(cells[sample.row]);
    out[right + ((left - right) & -is_left)] = sample;
    left += is_left;
    right -= 1 - is_left;
  }
  return left;
}

class Grower {
 public:
  Grower(const ForestPlan& plan, Buffer<Sample> samples)
      : plan_(plan),
        splitter_(plan.columns, plan.rules),
        draw_(plan.columns, plan.max_features),
        values_(plan.rules.totals_size - kFirstSum) {
    buffers_[1].resize(samples.size());
    buffers_[0] = std::move(samples);
  }

  GrownTree Grow(uint64_t seed) && {
    pending_.push_back({.count = buffers_[0].size(), .seed = seed});
    while (!pending_.empty()) {
      const Node node = pending_.back();
      pending_.pop_back();
      Visit(node);
    }
    return std::move(tree_);
  }

 private:
  struct Node {
    // Where its samples are, in the buffer of its depth's parity.
    size_t first = 0;
    size_t count = 0;
    int depth = 0;
    uint64_t seed = 0;
    size_t known_constants = 0;
    GrownTree::Link link;
  };

  void Visit(const Node& node) {
    const std::span<const Sample> samples(&buffers_[node.depth % 2][node.first], node.count);
    splitter_.Begin(samples);
    const std::span<const double> totals = splitter_.totals();
    if (node.depth == 0) least_gain_ = plan_.least_gain * totals[kWeight];
    for (size_t i = 0; i < values_.size(); ++i)
      values_[i] = totals[kFirstSum + i] / totals[kWeight];

    size_t known = 0;
    if (MaySplit(node, samples)) known = draw_.Search(splitter_, node.seed, node.known_constants);
    const BinSplit& split = splitter_.best();
    const double gain = std::max(splitter_.best_gain(), 0.0);
    if (split.column < 0 || gain < least_gain_) {
      tree_.AddLeaf(node.link, values_);
      return;
    }
    const ForestColumn& column = plan_.columns[split.column];
    const std::span<const double> values(values_.data(), plan_.will_be_cut ? values_.size() : 0);
    const int parent = tree_.AddSplit(node.link, column.bins, split, {gain, node.count, values});
    const int depth = node.depth + 1;
    const size_t left = Partition(samples, column, &buffers_[depth % 2][node.first]);
    pending_.push_back({node.first + left,
                        node.count - left,
                        depth,
                        DeriveSeed(node.seed, 2),
                        known,
                        {parent, true}});
    pending_.push_back({node.first, left, depth, DeriveSeed(node.seed, 1), known, {parent, false}});
  }

  bool MaySplit(const Node& node, std::span<const Sample> samples) const {
    if (node.depth >= plan_.limits.max_depth || node.count < plan_.limits.fewest_rows ||
        node.count < 2 * plan_.rules.fewest_leaf_rows) {
      return false;
    }
    const double first = plan_.targets[samples.front().row];
    return std::ranges::any_of(
        samples, [&](const Sample& sample) { return plan_.targets[sample.row] != first; });
  }

  size_t Partition(std::span<const Sample> samples, const ForestColumn& column, Sample* out) {
    const BinSplit& split = splitter_.best();
    const uint16_t* cells = column.cells->data();
    if (column.bins.kind != FieldKind::kCategory) {
      const BinTest test(column.bins, split);
      return Divide(samples, cells, [test](int bin) { return test.GoesLeft(bin); }, out);
    }
    if (is_left_.size() < column.bins.count) is_left_.resize(column.bins.count);
    uint8_t* is_left = is_left_.data();
    for (const uint16_t bin : split.left_bins) is_left[bin] = 1;
    const size_t left = Divide(samples, cells, [is_left](int bin) { return is_left[bin]; }, out);
    for (const uint16_t bin : split.left_bins) is_left[bin] = 0;
    return left;
  }

  const ForestPlan& plan_;
  Splitter splitter_;
  FeatureDraw draw_;
  Buffer<Sample> buffers_[2];
  std::vector<Node> pending_;
  std::vector<double> values_;
  std::vector<uint8_t> is_left_;
  double least_gain_ = 0;
  GrownTree tree_;
};

}  // namespace

GrownTree GrowForestTree(const ForestPlan& plan, uint64_t seed) {
  return Grower(plan, DrawSamples(plan, DeriveSeed(seed, "rows")))
      .Grow(DeriveSeed(seed, "features"));
}

}  // namespace tabserve::trees
