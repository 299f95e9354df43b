#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tabserve/runtime/neighbors/search/kd_tree.h"
#include "tabserve/runtime/neighbors/search/scan.h"

namespace tabserve {

// Finds the exact nearest neighbors among points without gaps, by a tree if a few trial searches
// show that it skips enough, and otherwise by a scan. Both give the same answer. Immutable, so
// threads may share it.
class NeighborSearch {
 public:
  // `size` neighbors are found for each query.
  NeighborSearch(Points points, Metric metric, size_t size);

  // For each query in turn, its neighbors from the nearest on. A query with a gap has none.
  std::vector<Neighbor> Find(const Points& queries) const;

  double nanoseconds_per_query() const { return nanoseconds_per_query_; }
  bool uses_tree() const { return tree_.has_value(); }

 private:
  size_t size_;
  double nanoseconds_per_query_;
  // Exactly one is present.
  std::optional<KdTree> tree_;
  std::optional<Scan> scan_;
};

}  // namespace tabserve
