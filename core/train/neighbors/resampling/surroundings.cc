#include "tabserve/train/neighbors/resampling/surroundings.h"

#include <algorithm>
#include <numeric>

#include "tabserve/runtime/neighbors/search/neighbor_search.h"
#include "tabserve/train/neighbors/points.h"
#include "tabserve/train/parallel.h"

namespace tabserve::resampling {

std::vector<RowIndex> NearestOthers(const Points& points, std::span<const RowIndex> rows,
                                    size_t size) {
  const NeighborSearch search(points, Metric::kEuclidean, size + 1);
  std::vector<RowIndex> others(rows.size() * size);
  ParallelChunks(rows.size(), 200, [&](size_t begin, size_t end) {
    const std::vector<Neighbor> found = search.Find(points.Take(rows.subspan(begin, end - begin)));
    for (size_t i = begin; i < end; ++i) {
      // A row need not be its own first neighbor: earlier copies of it win the tie.
      const Neighbor* next = &found[(i - begin) * (size + 1)];
      for (size_t place = i * size; place < (i + 1) * size; ++place, ++next) {
        if (next->row == rows[i]) ++next;
        // Only a row with an infinite cell lacks neighbors.
        others[place] = next->row == Neighbor::kNone ? rows[i] : next->row;
      }
    }
  });
  return others;
}

std::vector<int> CountStrangers(const Points& points, const RowFacts& facts,
                                std::span<const RowIndex> rows, size_t size) {
  size = std::min(size, points.size() - 1);
  const std::vector<RowIndex> others = NearestOthers(points, rows, size);
  std::vector<int> counts(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    counts[i] = std::ranges::count_if(
        std::span(others).subspan(i * size, size),
        [&](RowIndex other) { return facts.target[other] != facts.target[rows[i]]; });
  }
  return counts;
}

std::vector<RowIndex> RowsAmongTheirOwn(const Dataset& data, size_t size) {
  std::vector<RowIndex> rows = FirstRows(data.rows());
  const std::vector<int> strangers = CountStrangers(PointsOf(data), *data.facts, rows, size);
  std::erase_if(rows, [&](RowIndex row) { return strangers[row] > 0; });
  return rows;
}

std::vector<RowIndex> RowsOutsideLinks(const Dataset& data) {
  std::vector<RowIndex> rows = FirstRows(data.rows());
  const std::vector<RowIndex> nearest = NearestOthers(PointsOf(data), rows, 1);
  const std::vector<double>& classes = data.facts->target;
  std::erase_if(rows, [&](RowIndex row) {
    return nearest[nearest[row]] == row && classes[nearest[row]] != classes[row];
  });
  return rows;
}

std::vector<RowIndex> FirstRows(size_t count) {
  std::vector<RowIndex> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace tabserve::resampling
