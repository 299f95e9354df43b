#include "tabserve/train/splits/kfold.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "tabserve/base/random.h"

namespace tabserve {

std::vector<int32_t> AssignRows(const Strata& strata, int folds, std::optional<uint64_t> seed) {
  std::vector<int32_t> fold_of_row(strata.of_row.size());
  Random random(seed.value_or(0));
  // Dealing all rows round the folds, stratum after stratum, fixes each fold's quota of each.
  size_t dealt = 0;
  for (const std::vector<RowIndex>& rows : strata.rows) {
    std::vector<int32_t> places;
    for (int fold = 0; fold < folds; ++fold) {
      const size_t turn = (fold + folds - dealt % folds) % folds;
      places.insert(places.end(), rows.size() / folds + (turn < rows.size() % folds ? 1 : 0), fold);
    }
    if (seed) random.Shuffle(std::span(places));
    for (size_t i = 0; i < rows.size(); ++i) fold_of_row[rows[i]] = places[i];
    dealt += rows.size();
  }
  return fold_of_row;
}

std::vector<int32_t> AssignGroups(const Strata& groups, const Strata& strata, int folds,
                                  std::optional<uint64_t> seed) {
  std::vector<size_t> order(groups.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (seed) {
    Random(*seed).Shuffle(std::span(order));
  } else {
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t group) { return groups.rows[group].size(); });
  }
  std::vector<int32_t> fold_of_row(groups.of_row.size());
  std::vector<size_t> fold_rows(folds);
  std::vector<std::vector<double>> held(folds, std::vector<double>(strata.size()));
  for (const size_t group : order) {
    std::map<int32_t, double> counts;
    for (const RowIndex row : groups.rows[group]) ++counts[strata.of_row[row]];
    // How much the group would add to the sum of the fold's squared shares of each stratum.
    const auto crowding = [&](int fold) {
      double sum = 0;
      for (const auto& [stratum, count] : counts) {
        const auto total = static_cast<double>(strata.rows[stratum].size());
        sum += count * held[fold][stratum] / (total * total);
      }
      return std::pair(sum, fold_rows[fold]);
    };
    int best = 0;
    for (int fold = 1; fold < folds; ++fold) best = crowding(fold) < crowding(best) ? fold : best;
    for (const auto& [stratum, count] : counts) held[best][stratum] += count;
    fold_rows[best] += groups.rows[group].size();
    for (const RowIndex row : groups.rows[group]) fold_of_row[row] = best;
  }
  return fold_of_row;
}

}  // namespace tabserve
