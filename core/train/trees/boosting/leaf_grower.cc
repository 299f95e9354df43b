#include "tabserve/train/trees/boosting/leaf_grower.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tabserve/base/random.h"
#include "tabserve/train/parallel.h"

namespace tabserve::trees {
namespace {

constexpr size_t kFewestShardRows = 4096;
// Less work than this is done sooner than another thread can be told of it.
constexpr size_t kFewestParallelRows = 1024;

size_t ShardCount(const BinMatrix& matrix, size_t rows, size_t threads) {
  const size_t panels = matrix.panel_count();
  return panels >= 2 * threads ? 1 : std::clamp<size_t>(rows / kFewestShardRows, 1, threads);
}

void ForEach(size_t count, bool in_parallel, absl::FunctionRef<void(size_t)> body) {
  if (in_parallel) return ParallelFor(count, body);
  for (size_t index = 0; index < count; ++index) body(index);
}

// The slices depend on the table alone, so ties fall the same way with any number of threads.
std::vector<std::vector<int>> SliceColumns(const BinMatrix& matrix) {
  constexpr size_t kFewestBins = 1536;
  constexpr size_t kMostSlices = 32;
  const size_t size = matrix.histogram_size();
  std::vector<std::vector<int>> slices(std::clamp<size_t>(size / kFewestBins, 1, kMostSlices));
  for (int column = 0; column < matrix.columns().size(); ++column) {
    slices[matrix.offset_of(column) * slices.size() / size].push_back(column);
  }
  return slices;
}

Fork ForkOf(const BoostingColumn& column, const BinSplit& split) {
  Fork fork{.cells = column.cells->data()};
  if (column.bins.kind == FieldKind::kCategory) {
    for (const uint16_t bin : split.left_bins) fork.goes_left[bin] = 1;
  } else {
    const BinTest test(column.bins, split);
    for (int bin = 0; bin < column.bins.count; ++bin) fork.goes_left[bin] = test.GoesLeft(bin);
  }
  return fork;
}

}  // namespace

LeafGrower::LeafGrower(const spec::GradientBoosting& settings, const BinMatrix& matrix, size_t rows,
                       size_t threads)
    : settings_(settings),
      matrix_(matrix),
      is_parallel_(threads > 1),
      slices_(SliceColumns(matrix)),
      is_column_used_(matrix.columns().size()),
      proposals_(2 * slices_.size()) {
  const size_t shards = ShardCount(matrix, rows, threads);
  for (size_t index = 0; index < shards; ++index) shards_.emplace_back(rows, index, shards);
  partials_.resize(shards - 1, Buffer<Sums>(matrix.histogram_size(), 0));
  for (const BoostingColumn& column : matrix.columns()) {
    const Bins& bins = column.bins;
    for (int i = 0; i < bins.feature_count(); ++i) features_.push_back(bins.feature + i);
  }
  is_feature_used_.resize(std::ranges::max(features_) + 1);
}

std::vector<double> LeafGrower::Grow(const Job& job) {
  job_ = job;
  DrawFeatures();
  leaves_.emplace_back().penalties = PenaltiesOf(settings_, job.units);
  Count(0, job.bag.is_training.size(), [&](Shard& shard) { shard.Reset(job.bag); });
  leaves_[0].total = RootTotal();
  Search(0, -1);
  while (!queue_.empty() && leaves_.size() < settings_.num_leaves()) {
    const auto [gain, negated_leaf] = queue_.top();
    queue_.pop();
    Split(-negated_leaf, gain);
  }

  std::vector<double> steps;
  for (const Leaf& leaf : leaves_) {
    const double size =
        leaf.penalties.Shrunk(leaf.total) * job.units.gradient /
        (std::max(HessianOf(leaf.total) + leaf.penalties.l2, 1.0) * job.units.hessian);
    steps.push_back(GradientOf(leaf.total) > 0 ? -size : size);
  }
  return steps;
}

GrownTree LeafGrower::Finish(std::span<const double> values, double* scores) {
  ParallelFor(shards_.size(), [&](size_t shard) { shards_[shard].AddValues(values, scores); });
  for (size_t i = 0; i < leaves_.size(); ++i) {
    tree_.AddLeaf(leaves_[i].link, values.subspan(i, 1));
    if (!leaves_[i].histogram.empty()) spare_histograms_.push_back(std::move(leaves_[i].histogram));
  }
  leaves_.clear();
  queue_ = {};
  return std::exchange(tree_, {});
}

// Every row is in one bin of any column.
Sums LeafGrower::RootTotal() const {
  const auto column =
      static_cast<int>(std::ranges::find(is_column_used_, 1) - is_column_used_.begin());
  const auto add = [&](Sums total, const Buffer<Sums>& histogram) {
    const Sums* bins = &histogram[matrix_.offset_of(column)];
    return std::accumulate(bins, bins + matrix_.columns()[column].bins.count, total);
  };
  return std::accumulate(partials_.begin(), partials_.end(), add(0, leaves_[0].histogram), add);
}

void LeafGrower::DrawFeatures() {
  const double wanted = settings_.colsample_bytree() * static_cast<double>(features_.size());
  const size_t count = std::max<size_t>(std::llround(wanted), 1);
  std::vector<int> drawn = features_;
  if (count < drawn.size()) Random(job_.seed).Shuffle(std::span(drawn));
  for (size_t i = 0; i < drawn.size(); ++i) is_feature_used_[drawn[i]] = i < count;
  for (size_t column = 0; column < is_column_used_.size(); ++column) {
    const Bins& bins = matrix_.columns()[column].bins;
    const std::span flags(&is_feature_used_[bins.feature], bins.feature_count());
    is_column_used_[column] = std::ranges::find(flags, 1) != flags.end();
  }
}

void LeafGrower::Split(int left, double gain) {
  const auto right = static_cast<int>(leaves_.size());
  leaves_.emplace_back();
  Leaf parent = std::move(leaves_[left]);
  const Proposal& best = parent.best;
  const BoostingColumn& column = matrix_.columns()[best.split.column];
  const size_t rows = RowCount(left);
  const int split = tree_.AddSplit(parent.link, column.bins, best.split, {gain, rows});
  const int depth = parent.depth + 1;
  leaves_[left] = {{split, false}, depth, best.left, best.penalties};
  leaves_[right] = {{split, true}, depth, parent.total - best.left, best.penalties};

  const Fork fork = ForkOf(column, best.split);
  const auto divide = [&](Shard& shard) { shard.Split(left, fork); };
  if (leaves_.size() == settings_.num_leaves() || depth == settings_.max_depth()) {
    ForEach(shards_.size(), rows >= kFewestParallelRows, [&](size_t i) { divide(shards_[i]); });
    spare_histograms_.push_back(std::move(parent.histogram));
    return;
  }
  const auto [smaller, larger] =
      IsLeftSmaller(left, fork) ? std::pair(left, right) : std::pair(right, left);
  leaves_[larger].histogram = std::move(parent.histogram);
  Count(smaller, rows, divide);
  Search(smaller, larger);
}

// A guess from a few rows lets each thread go from dividing its rows straight to counting them. A
// wrong guess costs only time.
bool LeafGrower::IsLeftSmaller(int leaf, const Fork& fork) const {
  constexpr size_t kSampleRows = 24;
  const std::span<const RowIndex> rows = shards_.front().rows_of(leaf);
  int balance = 0;
  for (size_t i = 0, step = rows.size() / kSampleRows + 1; i < rows.size(); i += step) {
    balance += 2 * fork.GoesLeft(rows[i]) - 1;
  }
  return balance < 0;
}

void LeafGrower::Count(int leaf, size_t rows_prepared, absl::FunctionRef<void(Shard&)> prepare) {
  if (spare_histograms_.empty()) spare_histograms_.emplace_back(matrix_.histogram_size(), 0);
  Buffer<Sums>& histogram = leaves_[leaf].histogram = std::move(spare_histograms_.back());
  spare_histograms_.pop_back();
  ForEach(shards_.size(), rows_prepared >= kFewestParallelRows, [&](size_t shard) {
    prepare(shards_[shard]);
    const BinMatrix::Rows rows{shards_[shard].rows_of(leaf), job_.gradients};
    Sums* sums = shard == 0 ? histogram.data() : partials_[shard - 1].data();
    ForEach(matrix_.panel_count(), is_parallel_ && shards_.size() == 1,
            [&](size_t panel) { matrix_.Count(panel, rows, is_column_used_, sums); });
  });
}

void LeafGrower::Search(int counted, int sibling) {
  const auto finder_of = [&](int leaf) {
    const uint64_t seed = DeriveSeed(DeriveSeed(job_.seed, leaves_.size()), leaf);
    return SplitFinder(settings_, job_.units, {leaves_[leaf].total, RowCount(leaf), seed},
                       is_feature_used_);
  };
  const SplitFinder counted_finder = finder_of(counted);
  const SplitFinder sibling_finder = finder_of(std::max(sibling, 0));
  const bool searches_sibling = sibling >= 0 && sibling_finder.can_split();
  const size_t slices = slices_.size();
  const bool in_parallel = is_parallel_ && (shards_.size() > 1 || matrix_.panel_count() > 1);
  ForEach(slices, in_parallel, [&](size_t slice) {
    Proposal& for_counted = proposals_[slice] = {};
    Proposal& for_sibling = proposals_[slices + slice] = {};
    for (const int column : slices_[slice]) {
      if (is_column_used_[column] == 0) continue;
      const Bins& bins = matrix_.columns()[column].bins;
      Sums* part = &leaves_[counted].histogram[matrix_.offset_of(column)];
      for (const Buffer<Sums>& partial : partials_) {
        std::transform(part, part + bins.count, &partial[matrix_.offset_of(column)], part,
                       std::plus());
      }
      if (counted_finder.can_split()) counted_finder.Search(column, bins, part, for_counted);
      if (!searches_sibling) continue;
      Sums* rest = &leaves_[sibling].histogram[matrix_.offset_of(column)];
      std::transform(rest, rest + bins.count, part, rest, std::minus());
      sibling_finder.Search(column, bins, rest, for_sibling);
    }
  });
  Queue(counted, counted_finder, std::span(proposals_).first(slices));
  if (sibling >= 0) Queue(sibling, sibling_finder, std::span(proposals_).last(slices));
}

void LeafGrower::Queue(int leaf, const SplitFinder& finder, std::span<Proposal> proposals) {
  Proposal& best = *std::ranges::max_element(proposals, {}, &Proposal::merit);
  if (best.split.column < 0) {
    spare_histograms_.push_back(std::exchange(leaves_[leaf].histogram, {}));
    return;
  }
  queue_.emplace(finder.GainOf(best), -leaf);
  leaves_[leaf].best = std::move(best);
}

size_t LeafGrower::RowCount(int leaf) const {
  size_t rows = 0;
  for (const Shard& shard : shards_) rows += shard.rows_of(leaf).size();
  return rows;
}

std::vector<RowIndex> LeafGrower::RowsOf(int leaf) const {
  std::vector<RowIndex> rows;
  for (const Shard& shard : shards_) {
    const auto added =
        rows.insert(rows.end(), shard.rows_of(leaf).begin(), shard.rows_of(leaf).end());
    std::inplace_merge(rows.begin(), added, rows.end());
  }
  return rows;
}

}  // namespace tabserve::trees
