#include "tabserve/train/neighbors/svc/working_set.h"

#include <algorithm>

#include "tabserve/runtime/neighbors/search/nearest.h"

namespace tabserve::svc {

std::vector<uint32_t> MovableRows(const Dual& dual, Extremes extremes) {
  std::vector<uint32_t> rows(dual.variables.size());
  size_t count = 0;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    const Variable& variable = dual.variables[row];
    const bool gains_by_rising =
        variable.can_rise() && variable.residual >= extremes.lowest_falling;
    const bool gains_by_falling =
        variable.can_fall() && variable.residual <= extremes.highest_rising;
    rows[count] = row;
    count += gains_by_rising || gains_by_falling ? 1 : 0;
  }
  rows.resize(count);
  return rows;
}

std::vector<uint32_t> NextWorkingSet(const Dual& dual, std::span<const uint32_t> last,
                                     size_t size) {
  // Rows between their bounds are the likeliest to move again, and the newest come next.
  std::vector<uint32_t> rows(last.begin(), last.end());
  std::ranges::stable_partition(rows, [&](uint32_t row) {
    return !dual.variables[row].can_rise() || !dual.variables[row].can_fall();
  });
  rows.erase(rows.begin(), rows.end() - std::min(rows.size(), size / 2));
  std::vector<uint8_t> is_taken(dual.variables.size());
  for (const uint32_t row : rows) is_taken[row] = 1;

  const size_t each_way = (size - rows.size()) / 2;
  for (const bool rises : {true, false}) {
    std::vector<Neighbor> worst(each_way);
    for (uint32_t row = 0; row < is_taken.size(); ++row) {
      const Variable& variable = dual.variables[row];
      const Neighbor candidate = {rises ? -variable.residual : variable.residual, row};
      if (candidate < worst.back() && is_taken[row] == 0 &&
          (rises ? variable.can_rise() : variable.can_fall())) {
        Offer(candidate, worst);
      }
    }
    for (const Neighbor& chosen : worst) {
      if (chosen.row == Neighbor::kNone) break;
      rows.push_back(chosen.row);
      is_taken[chosen.row] = 1;
    }
  }
  return rows;
}

}  // namespace tabserve::svc
