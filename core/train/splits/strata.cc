#include "tabserve/train/splits/strata.h"

#include <algorithm>
#include <numeric>

namespace tabserve {

Strata Strata::ByLabel(std::span<const int32_t> labels) {
  Strata strata;
  if (labels.empty()) return strata;
  std::vector<int32_t> set_of_label(std::ranges::max(labels) + 1, -1);
  strata.of_row.reserve(labels.size());
  for (RowIndex row = 0; row < labels.size(); ++row) {
    int32_t& set = set_of_label[labels[row]];
    if (set < 0) {
      set = static_cast<int32_t>(strata.rows.size());
      strata.rows.emplace_back();
    }
    strata.of_row.push_back(set);
    strata.rows[set].push_back(row);
  }
  return strata;
}

Strata Strata::ByClass(const RowFacts& facts) {
  return ByLabel(std::vector<int32_t>(facts.target.begin(), facts.target.end()));
}

Strata Strata::Single(size_t rows) {
  Strata strata;
  strata.of_row.resize(rows);
  if (rows == 0) return strata;
  std::vector<RowIndex>& all = strata.rows.emplace_back(rows);
  std::iota(all.begin(), all.end(), 0);
  return strata;
}

}  // namespace tabserve
