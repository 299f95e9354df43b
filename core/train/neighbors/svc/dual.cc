#include "tabserve/train/neighbors/svc/dual.h"

#include <algorithm>

namespace tabserve::svc {

Dual Dual::Take(std::span<const uint32_t> rows) const {
  Dual part = {points.Take(rows)};
  part.variables.reserve(rows.size());
  for (const uint32_t row : rows) part.variables.push_back(variables[row]);
  return part;
}

Extremes Dual::FindExtremes() const {
  Extremes extremes;
  for (const Variable& variable : variables) {
    const double residual = variable.residual;
    if (residual > extremes.highest_rising && variable.can_rise()) {
      extremes.highest_rising = residual;
    }
    if (residual < extremes.lowest_falling && variable.can_fall()) {
      extremes.lowest_falling = residual;
    }
  }
  return extremes;
}

double Dual::Intercept() const {
  // Rows that are at neither bound lie exactly on the margin.
  double sum = 0;
  size_t count = 0;
  for (const Variable& variable : variables) {
    if (!variable.can_rise() || !variable.can_fall()) continue;
    sum += variable.residual;
    ++count;
  }
  if (count > 0) return sum / count;
  const Extremes extremes = FindExtremes();
  return (extremes.highest_rising + extremes.lowest_falling) / 2;
}

}  // namespace tabserve::svc
