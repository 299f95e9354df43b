// What the tree learners share about their settings and targets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/data/dataset.h"

namespace tabserve::trees {

// The positions of the settings, in groups that are equal once `forget` has cleared from them what
// a single fit can serve all values of.
template <typename Settings, typename Forget>
std::vector<std::vector<size_t>> GroupFamily(std::span<const Settings* const> family,
                                             Forget forget) {
  std::map<std::string, size_t> group_of;
  std::vector<std::vector<size_t>> groups;
  for (size_t position = 0; position < family.size(); ++position) {
    Settings shared = *family[position];
    forget(shared);
    const auto [found, is_new] = group_of.try_emplace(shared.SerializeAsString(), groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(position);
  }
  return groups;
}

inline absl::Status RequireFeatures(const Schema& schema) {
  if (FeatureCount(schema) > 0) return absl::OkStatus();
  return InputError("the steps before it leave no features. Give it a column that varies.");
}

// Fails unless the target suits a Poisson loss.
inline absl::Status CheckCounts(const RowFacts& facts) {
  const auto [least, most] = std::ranges::minmax(facts.target);
  if (least >= 0 && most > 0) return absl::OkStatus();
  return InputError(
      "poisson needs a target that is never negative and not always 0, but it runs from ",
      FormatNumber(least), " to ", FormatNumber(most), ". Use squared_error.");
}

}  // namespace tabserve::trees
