#include "tabserve/runtime/neighbors/search/kd_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace tabserve {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

size_t LeavesFor(size_t points) { return (points + kLeafPoints - 1) / kLeafPoints; }

// The dimension in which a sample of these rows differ most from each other.
size_t WidestDimension(const Points& points, std::span<const uint32_t> rows) {
  constexpr size_t kSample = 32;
  std::vector<double> spreads(points.dimensions());
  for (size_t i = 1; i < kSample; ++i) {
    const Point a = points[rows[(i - 1) * rows.size() / kSample]];
    const Point b = points[rows[(i * 13 % kSample) * rows.size() / kSample]];
    for (size_t k = 0; k < spreads.size(); ++k) {
      const double offset = a.numbers[k] - b.numbers[k];
      spreads[k] += IsMissing(offset) ? 0 : offset * offset;
    }
  }
  return std::ranges::max_element(spreads) - spreads.begin();
}

}  // namespace

KdTree::KdTree(const Points& points, Metric metric, size_t features)
    : metric_(metric),
      features_(features),
      dimensions_(points.dimensions()),
      groups_(points.groups()),
      boxes_(2 * LeavesFor(points.size()) * dimensions_),
      rows_(LeavesFor(points.size()) * kLeafPoints, Neighbor::kNone),
      numbers_(rows_.size() * dimensions_),
      codes_(rows_.size() * groups_) {
  std::iota(rows_.begin(), rows_.begin() + points.size(), 0);
  std::vector<Neighbor> keys(points.size());
  std::vector<BoxSides> root(dimensions_);
  Build(points, {rows_.data(), points.size()}, {root.data(), 0}, keys);
}

void KdTree::Build(const Points& points, std::span<uint32_t> rows, BoxPlace box,
                   std::span<Neighbor> keys) {
  const size_t node = nodes_.size();
  nodes_.push_back({.first_point = static_cast<uint32_t>(rows.data() - rows_.data())});
  if (rows.size() <= kLeafPoints) return FillLeaf(points, rows, box);

  const size_t left_size = LeavesFor(rows.size()) / 2 * kLeafPoints;
  if (dimensions_ > 0) {
    const size_t dimension = WidestDimension(points, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      const double number = points[rows[i]].numbers[dimension];
      keys[i] = {IsMissing(number) ? kInfinity : number, rows[i]};
    }
    std::nth_element(keys.begin(), keys.begin() + left_size, keys.begin() + rows.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = keys[i].row;
  }
  BoxSides* children = boxes_.data() + node * dimensions_;
  Build(points, rows.first(left_size), {children, 0}, keys);
  const size_t right = nodes_[node].right = nodes_.size();
  Build(points, rows.subspan(left_size), {children, 1}, keys);

  nodes_[node].least_row = std::min(nodes_[node + 1].least_row, nodes_[right].least_row);
  for (size_t i = 0; i < dimensions_; ++i) {
    box.sides[i].least[box.sibling] = std::ranges::min(children[i].least);
    box.sides[i].greatest[box.sibling] = std::ranges::max(children[i].greatest);
  }
}

void KdTree::FillLeaf(const Points& points, std::span<const uint32_t> rows, BoxPlace box) {
  const size_t first = nodes_.back().first_point;
  nodes_.back().least_row = std::ranges::min(rows);
  for (size_t i = 0; i < dimensions_; ++i) {
    double least = kInfinity;
    double greatest = -kInfinity;
    double* out = &numbers_[first * dimensions_ + i * kLeafPoints];
    for (const uint32_t row : rows) {
      const double number = *out++ = points[row].numbers[i];
      // A gap is at no distance from anything.
      least = std::min(least, IsMissing(number) ? -kInfinity : number);
      greatest = std::max(greatest, IsMissing(number) ? kInfinity : number);
    }
    box.sides[i].least[box.sibling] = least;
    box.sides[i].greatest[box.sibling] = greatest;
  }
  for (size_t i = 0; i < groups_; ++i) {
    Code* out = &codes_[first * groups_ + i * kLeafPoints];
    for (const uint32_t row : rows) *out++ = points[row].codes[i];
  }
}

class KdTree::Search {
 public:
  Search(const KdTree& tree, std::span<const uint32_t> needed, Point query,
         std::span<Neighbor> nearest)
      : tree_(tree), needed_(needed), query_(query), nearest_(nearest) {
    if (tree.metric_ == Metric::kEuclideanWithGaps) {
      shared_ = tree.features_ - std::ranges::count_if(query.numbers, [](double number) {
                  return IsMissing(number);
                });
    }
  }

  size_t measured() const { return measured_; }

  void Visit(size_t node) {
    const size_t right = tree_.nodes_[node].right;
    if (right == 0) return VisitLeaf(tree_.nodes_[node].first_point);
    const std::array<size_t, 2> children = {node + 1, right};
    std::array<double, 2> distances;
    MeasureBoxes(tree_.boxes_.data() + node * tree_.dimensions_, query_.numbers, tree_.metric_,
                 distances.data());
    const std::array<Neighbor, 2> bounds = {Bound(node + 1, distances[0]),
                                            Bound(right, distances[1])};
    const size_t nearer = bounds[1] < bounds[0] ? 1 : 0;
    if (bounds[nearer] < furthest_) Visit(children[nearer]);
    if (bounds[1 - nearer] < furthest_) Visit(children[1 - nearer]);
  }

 private:
  // No point in the node, whose box is this far away, comes before this.
  Neighbor Bound(size_t node, double distance) const {
    if (shared_ > 0) distance = distance / shared_ * tree_.features_;
    return {distance, tree_.nodes_[node].least_row};
  }

  void VisitLeaf(size_t first) {
    const Leaf leaf = {tree_.numbers_.data() + first * tree_.dimensions_,
                       tree_.codes_.data() + first * tree_.groups_, tree_.metric_,
                       static_cast<double>(tree_.features_)};
    std::array<double, kLeafPoints> distances;
    measured_ += kLeafPoints;
    for (uint32_t bits = MeasureLeaf(leaf, query_, furthest_.distance, distances.data()); bits != 0;
         bits &= bits - 1) {
      const int point = std::countr_zero(bits);
      const Neighbor neighbor = {distances[point], tree_.rows_[first + point]};
      if (neighbor < furthest_ && neighbor.row != Neighbor::kNone) {
        Accept(neighbor, leaf.numbers + point);
      }
    }
  }

  void Accept(Neighbor neighbor, const double* numbers) {
    if (needed_.empty()) {
      Offer(neighbor, nearest_);
      furthest_ = nearest_.back();
      return;
    }
    const size_t size = nearest_.size() / needed_.size();
    furthest_ = {0, 0};
    for (size_t i = 0; i < needed_.size(); ++i) {
      const std::span<Neighbor> list = nearest_.subspan(i * size, size);
      if (!IsMissing(numbers[needed_[i] * kLeafPoints])) Offer(neighbor, list);
      furthest_ = std::max(furthest_, list.back());
    }
  }

  const KdTree& tree_;
  std::span<const uint32_t> needed_;
  Point query_;
  std::span<Neighbor> nearest_;
  // With gaps, the most features that a point can share with the query.
  double shared_ = 0;
  Neighbor furthest_;
  size_t measured_ = 0;
};

size_t KdTree::Find(Point query, std::span<Neighbor> nearest) const {
  return FindHaving({}, query, nearest);
}

size_t KdTree::FindHaving(std::span<const uint32_t> dimensions, Point query,
                          std::span<Neighbor> nearest) const {
  Search search(*this, dimensions, query, nearest);
  search.Visit(0);
  return search.measured();
}

}  // namespace tabserve
