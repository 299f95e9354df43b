#pragma once

#include <algorithm>
#include <limits>

#include "tabserve/base/stopwatch.h"

namespace tabserve {

// The least time that `pass` takes, in two or more tries.
template <typename Pass>
double BestSeconds(Pass pass) {
  double best = std::numeric_limits<double>::infinity();
  const Stopwatch total;
  for (int passes = 0; passes < 2 || (total.seconds() < 0.3 && passes < 1000); ++passes) {
    const Stopwatch one;
    pass();
    best = std::min(best, one.seconds());
  }
  return best;
}

}  // namespace tabserve
