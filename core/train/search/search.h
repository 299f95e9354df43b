#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tabserve/train/search/cross_validate.h"
#include "tabserve/train/search/space.h"

namespace tabserve {

struct SearchResult {
  std::vector<Trial> trials;
  // The first of those with the best mean of the first score.
  size_t best = 0;
  // Trials that the time budget left out.
  size_t skipped = 0;

  const Trial& winner() const { return trials[best]; }
};

// The candidates that a spec describes. With no `search`, that is its pipeline alone.
class Search {
 public:
  // Refuses a path or value that no step has, and a search none of whose candidates can work.
  // `spec` and `previewer` must outlive the search.
  static absl::StatusOr<Search> Create(const spec::Spec& spec, const Previewer& previewer);

  // The number of trials, unless time runs out.
  size_t planned() const { return planned_; }
  // Whether the trials are known beforehand and all will run, so that processes can split them.
  bool can_be_sharded() const;
  // Those known beforehand: for bayes, a random sample that only serves to check the space.
  const std::vector<Trial>& listed() const { return listed_; }

  // Fails if every trial does. With a shard, the other shards' folds are left empty and `best`
  // means nothing.
  absl::StatusOr<SearchResult> Run(const Validation& validation,
                                   const SearchControl& control) const;

 private:
  Search(const spec::Spec& spec, const Previewer& previewer)
      : spec_(&spec), previewer_(&previewer) {}

  absl::Status ListTrials();
  absl::Status RunOneByOne(const Validation& validation, const SearchControl& control,
                           SearchResult& result) const;

  const spec::Spec* spec_;
  const Previewer* previewer_;
  Space space_;
  size_t planned_ = 1;
  std::vector<Trial> listed_;
};

// The spec's pipeline with `params` applied and checked. Fails only if a param fits no step.
absl::StatusOr<Trial> MakeTrial(const spec::Spec& spec, const Previewer& previewer,
                                std::vector<Param> params);

}  // namespace tabserve
