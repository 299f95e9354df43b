// The splits of cross-validation, as a spec asks for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"

#include "tabserve/train/learner/context.h"
#include "tabserve/train/splits/split.h"
#include "tabserve/v1/spec/evaluation.pb.h"

namespace tabserve {

struct Folds {
  // 0 for `kind: none`.
  size_t count = 0;
  // Splits are made when they are asked for, since leave-one-out has as many as there are rows.
  // Safe to call from any thread.
  std::function<Split(size_t fold)> at;
  // Whether the folds' predictions are scored together instead of fold by fold.
  bool is_pooled = false;
  // Whether rows are dealt at random with no regard to groups or order.
  bool is_shuffled = false;
  // Never left to the default.
  spec::Splitter::Kind kind = spec::Splitter::NONE;

  // How many scores each candidate gets.
  size_t scored_count() const { return is_pooled ? 1 : count; }
};

// Groups and order in `facts` govern whatever kind is chosen. Refuses a splitter that cannot work
// on these rows, such as one with more folds than a class has rows.
absl::StatusOr<Folds> MakeFolds(const spec::Splitter& splitter, const RowFacts& facts,
                                const Task& task, uint64_t seed);

}  // namespace tabserve
