#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "tabserve/train/search/journal.h"
#include "tabserve/train/search/validation.h"

namespace tabserve {

// One of several processes that split a search. `index` is below `count`.
struct Shard {
  size_t index = 0;
  size_t count = 1;
};

// How a search is run. None of this changes its results.
struct SearchControl {
  // May be null.
  const Journal* journal = nullptr;
  Shard shard;
  // Every result must be in the journal already.
  bool only_merges = false;
  // Told of each fit that ends, from any thread. May be empty.
  std::function<void(size_t done, size_t all)> progress;
};

// Fills in the folds of the trials from `first` on, except those that belong to other shards.
// `planned` is the number of trials that the whole search will have.
//
// A model may share work among the settings that it is given together, which can show in the last
// bits of a score. So the trials go in families that the list alone determines, and a family's fold
// is what a shard takes and what a resumed search redoes.
absl::Status CrossValidate(const Validation& validation, std::span<Trial> trials, size_t first,
                           size_t planned, const SearchControl& control);

}  // namespace tabserve
