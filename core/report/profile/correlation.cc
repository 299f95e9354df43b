#include "tabserve/report/profile/correlation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "tabserve/runtime/cells.h"

namespace tabserve {
namespace {

double Normalized(double product, double x_squares, double y_squares) {
  const double scale = std::sqrt(x_squares) * std::sqrt(y_squares);
  return std::isnormal(scale) ? std::clamp(product / scale, -1.0, 1.0) : kMissingNumber;
}

template <typename X, typename Y>
double Pearson(std::span<const uint32_t> rows, X x_of, Y y_of) {
  double x_mean = 0, y_mean = 0;
  for (const uint32_t row : rows) {
    x_mean += x_of(row);
    y_mean += y_of(row);
  }
  x_mean /= static_cast<double>(rows.size());
  y_mean /= static_cast<double>(rows.size());
  double product = 0, x_squares = 0, y_squares = 0;
  for (const uint32_t row : rows) {
    const double x = x_of(row) - x_mean;
    const double y = y_of(row) - y_mean;
    product += x * y;
    x_squares += x * x;
    y_squares += y * y;
  }
  return Normalized(product, x_squares, y_squares);
}

// A column's ranks among some of its rows.
struct Ranks {
  Ranks(const RankedColumn& column, std::span<const uint32_t> rows) : by_level(column.level_count) {
    for (const uint32_t row : rows) ++by_level[column.levels[row]];
    double below = 0;
    for (double& entry : by_level) {
      const double ties = std::exchange(entry, below + entry / 2);
      unequal_pairs += ties * below;
      below += ties;
    }
  }

  // Equal values share their mean rank.
  std::vector<double> by_level;
  double unequal_pairs = 0;
};

// Counts the levels added so far that are below a given one. It is a complete binary tree, so that
// every call takes as many steps, and none ends on a mispredicted branch.
class LevelCounts {
 public:
  explicit LevelCounts(size_t levels) : leaves_(std::bit_ceil(levels)), tree_(2 * leaves_) {}

  void Add(int32_t level) {
    for (size_t node = leaves_ + level; node > 0; node /= 2) ++tree_[node];
  }

  int64_t BelowMinusAbove(int32_t level) const {
    int64_t below = 0;
    for (size_t node = leaves_ + level; node > 1; node /= 2) below += node % 2 * tree_[node - 1];
    return below - (tree_[1] - below - tree_[leaves_ + level]);
  }

 private:
  size_t leaves_;
  std::vector<int32_t> tree_;
};

// Rows that tie in x are all compared before any of them is added.
int64_t ConcordantMinusDiscordant(const RankedColumn& x, const RankedColumn& y) {
  // Gathered first, so that the scattered reads overlap.
  std::vector<std::pair<int32_t, int32_t>> levels;
  levels.reserve(x.order.size());
  for (const uint32_t row : x.order) {
    if (y.levels[row] >= 0) levels.emplace_back(x.levels[row], y.levels[row]);
  }
  LevelCounts earlier(y.level_count);
  int64_t balance = 0;
  auto next = levels.begin();
  for (const auto& [x_level, y_level] : levels) {
    for (; next->first != x_level; ++next) earlier.Add(next->second);
    balance += earlier.BelowMinusAbove(y_level);
  }
  return balance;
}

using Cluster = std::vector<size_t>;

// Turns the two clusters so that their most alike ends meet.
void Join(Cluster& left, Cluster right, std::span<const double> likeness, size_t count) {
  const auto best_with = [&](size_t end) {
    return std::max(likeness[end * count + right.front()], likeness[end * count + right.back()]);
  };
  if (best_with(left.front()) > best_with(left.back())) std::ranges::reverse(left);
  if (best_with(left.back()) > likeness[left.back() * count + right.front()])
    std::ranges::reverse(right);
  left.insert(left.end(), right.begin(), right.end());
}

}  // namespace

RankedColumn RankedColumn::Of(std::vector<double> cells) {
  std::vector<std::pair<double, uint32_t>> sorted;
  for (uint32_t row = 0; row < cells.size(); ++row) {
    if (!IsMissing(cells[row])) sorted.emplace_back(cells[row], row);
  }
  std::ranges::sort(sorted);
  RankedColumn column{.levels = std::vector<int32_t>(cells.size(), -1)};
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || sorted[i].first != sorted[i - 1].first) ++column.level_count;
    column.levels[sorted[i].second] = static_cast<int32_t>(column.level_count - 1);
    column.order.push_back(sorted[i].second);
  }
  column.cells = std::move(cells);
  return column;
}

Correlation Correlate(const RankedColumn& x, const RankedColumn& y) {
  std::vector<uint32_t> rows;
  rows.reserve(x.order.size());
  for (uint32_t row = 0; row < x.levels.size(); ++row) {
    if (x.levels[row] >= 0 && y.levels[row] >= 0) rows.push_back(row);
  }
  const Ranks x_ranks(x, rows), y_ranks(y, rows);
  if (x_ranks.unequal_pairs == 0 || y_ranks.unequal_pairs == 0)
    return {kMissingNumber, kMissingNumber, kMissingNumber};
  return {Pearson(
              rows, [&](uint32_t row) { return x.cells[row]; },
              [&](uint32_t row) { return y.cells[row]; }),
          Pearson(
              rows, [&](uint32_t row) { return x_ranks.by_level[x.levels[row]]; },
              [&](uint32_t row) { return y_ranks.by_level[y.levels[row]]; }),
          Normalized(static_cast<double>(ConcordantMinusDiscordant(x, y)), x_ranks.unequal_pairs,
                     y_ranks.unequal_pairs)};
}

std::vector<size_t> ClusterOrder(std::span<const double> likeness, size_t count) {
  std::vector<Cluster> clusters;
  for (size_t item = 0; item < count; ++item) clusters.push_back({item});
  // The likeness between two clusters, summed over their items. An absorbed cluster is empty.
  std::vector<double> sums(likeness.begin(), likeness.end());
  for (size_t merges = 1; merges < count; ++merges) {
    size_t left = 0, right = 0;
    double best = -std::numeric_limits<double>::infinity();
    for (size_t a = 0; a < count; ++a) {
      for (size_t b = a + 1; b < count; ++b) {
        const auto pairs = static_cast<double>(clusters[a].size() * clusters[b].size());
        if (pairs > 0 && sums[a * count + b] / pairs > best)
          std::tie(best, left, right) = std::tuple(sums[a * count + b] / pairs, a, b);
      }
    }
    for (size_t other = 0; other < count; ++other)
      sums[other * count + left] = sums[left * count + other] += sums[right * count + other];
    Join(clusters[left], std::exchange(clusters[right], {}), likeness, count);
  }
  return clusters.empty() ? Cluster() : clusters[0];
}

}  // namespace tabserve
