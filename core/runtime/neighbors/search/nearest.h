#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace tabserve {

enum class Metric : uint8_t {
  // These two are left squared.
  kEuclidean,
  // Over the features that both rows have, scaled up to all of them. Rows that share none are never
  // neighbors.
  kEuclideanWithGaps,
  kManhattan,
};

// The default is an empty place, which any real neighbor comes before.
struct Neighbor {
  static constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

  double distance = std::numeric_limits<double>::infinity();
  uint32_t row = kNone;

  // Of equally distant rows, the earlier is the nearer.
  bool operator<(const Neighbor& other) const {
    return distance < other.distance || (distance == other.distance && row < other.row);
  }
};

// Keeps the nearest of the rows offered, in order, in places that start out empty.
inline void Offer(Neighbor neighbor, std::span<Neighbor> nearest) {
  if (!(neighbor < nearest.back())) return;
  size_t place = nearest.size() - 1;
  for (; place > 0 && neighbor < nearest[place - 1]; --place) nearest[place] = nearest[place - 1];
  nearest[place] = neighbor;
}

}  // namespace tabserve
