#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tabserve/base/random.h"

namespace tabserve {

// What is being predicted.
struct Task {
  // Sorted. Empty for regression.
  std::vector<std::string> classes;
  // With two classes, the position of the positive one.
  int positive_class = 1;
  // The name of the score that picks among candidates.
  std::string selecting_score;
  // Columns that are features only where a step names them, such as the group and the weight.
  std::vector<std::string> reserved_columns;

  bool is_classification() const { return !classes.empty(); }
  bool is_binary() const { return classes.size() == 2; }
  int class_count() const { return static_cast<int>(classes.size()); }
};

// What the summary tells the user.
struct Remarks {
  // Things that were decided or done, such as "'b' is empty in every training row".
  std::vector<std::string> notes;
  // Reasons to distrust the model. They are stored in the artifact too.
  std::vector<std::string> warnings;
};

// What a learner is told besides its settings and its rows.
struct FitContext {
  const Task& task;
  // Derived from the spec's seed, the step's path and the fold.
  uint64_t seed = 0;
  // The step's path, such as "prep__num__simple_imputer".
  std::string path;
  // Null in every fit but the final one. Not for use from inside a parallel loop.
  Remarks* remarks = nullptr;

  // Each takes a full sentence, and puts the step's path before it.
  void Note(const std::string& text) const;
  void Warn(const std::string& text) const;

  // The context for a fit inside this one, such as one round of a selector. It makes no remarks.
  FitContext Inner(uint64_t part) const { return {task, DeriveSeed(seed, part), path, nullptr}; }

  // The seed for settings that have a `random_state`.
  template <typename Settings>
  uint64_t SeedFor(const Settings& settings) const {
    return settings.has_random_state() ? settings.random_state() : seed;
  }
};

// What a learner is told when the pipeline is checked, before any fitting.
struct PreviewContext {
  const Task& task;
  // By Field::column, the categories that settings name. The contract will know these even if no
  // training row has them.
  std::map<std::string, std::vector<std::string>> declared_categories;
};

}  // namespace tabserve
