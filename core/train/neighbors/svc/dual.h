#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tabserve/runtime/neighbors/points.h"

namespace tabserve::svc {

// One row's part in the dual problem of a two-class machine.
struct Variable {
  // The row's kernel counts in the margin with this factor. They add up to 0.
  double coefficient;
  // [0, cost] in the second class, and [-cost, 0] in the first.
  double least;
  double most;
  // The row's label, 1 or -1, less its margin without the intercept.
  double residual;

  bool can_rise() const { return coefficient < most; }
  bool can_fall() const { return coefficient > least; }
};

// Moving some coefficient from a row that can fall to one that can rise is a gain exactly when the
// second has the higher residual.
struct Extremes {
  double highest_rising = -std::numeric_limits<double>::infinity();
  double lowest_falling = std::numeric_limits<double>::infinity();

  // At most 0 at the optimum.
  double violation() const { return highest_rising - lowest_falling; }
};

struct Dual {
  Points points;
  std::vector<Variable> variables;

  // The same problem with every other row held where it is.
  Dual Take(std::span<const uint32_t> rows) const;
  Extremes FindExtremes() const;
  double Intercept() const;
};

}  // namespace tabserve::svc
