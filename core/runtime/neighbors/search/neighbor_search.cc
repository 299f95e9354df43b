#include "tabserve/runtime/neighbors/search/neighbor_search.h"

#include <utility>

namespace tabserve {
namespace {

// The mean number of points that the tree measures for a query like its own points.
double TypicalMeasured(const KdTree& tree, const Points& points, size_t size) {
  constexpr size_t kTrials = 16;
  double measured = 0;
  for (size_t trial = 0; trial < kTrials; ++trial) {
    std::vector<Neighbor> nearest(size + 1);
    measured += tree.Find(points[trial * points.size() / kTrials], nearest);
  }
  return measured / kTrials;
}

}  // namespace

NeighborSearch::NeighborSearch(Points points, Metric metric, size_t size) : size_(size) {
  constexpr size_t kMostTreeDimensions = 32;
  constexpr double kTreeSlowdown = 5;
  constexpr double kQueryNanoseconds = 700;
  const double nanoseconds_per_point = 0.1 + 0.025 * (points.dimensions() + points.groups());
  const double scan_nanoseconds = kQueryNanoseconds + nanoseconds_per_point * points.size();
  const bool can_scan = metric == Metric::kEuclidean;
  const bool may_suit_tree =
      points.dimensions() <= kMostTreeDimensions && points.size() > 200 * (points.dimensions() + 1);
  if (!can_scan || may_suit_tree) {
    tree_.emplace(points, metric);
    nanoseconds_per_query_ = kQueryNanoseconds + kTreeSlowdown * nanoseconds_per_point *
                                                     TypicalMeasured(*tree_, points, size);
    if (!can_scan || nanoseconds_per_query_ < scan_nanoseconds) return;
    tree_.reset();
  }
  nanoseconds_per_query_ = scan_nanoseconds;
  scan_.emplace(std::move(points));
}

std::vector<Neighbor> NeighborSearch::Find(const Points& queries) const {
  std::vector<Neighbor> nearest(queries.size() * size_);
  if (scan_) {
    scan_->Find(queries, nearest);
  } else {
    for (size_t i = 0; i < queries.size(); ++i)
      tree_->Find(queries[i], {&nearest[i * size_], size_});
  }
  return nearest;
}

}  // namespace tabserve
