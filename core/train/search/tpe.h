// A tree-structured Parzen estimator (Bergstra, Bardenet, Bengio and Kégl, 2011), with one kernel
// over all of a grid's dimensions, so that it can learn which settings go together.
#pragma once

#include <optional>
#include <span>

#include "tabserve/train/search/space.h"

namespace tabserve {

struct Observation {
  Point point;
  // Higher is better. Minus infinity if the candidate failed.
  double merit;
};

// The next point to try: one that is likely among the best observations and unlikely among the
// rest. It repeats no observation, and is empty if it finds nothing new.
std::optional<Point> ProposePoint(const Space& space, std::span<const Observation> observations,
                                  Random random);

}  // namespace tabserve
