// The checks, one function each. A warning names the column and the remedy.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tabserve/train/checks/survey.h"
#include "tabserve/train/training/training.h"

namespace tabserve::checks {

using Warning = std::optional<std::string>;

// Whether a step takes the column. One that orders the splits has been dealt with.
inline bool IsTaken(const Training& training, int column) {
  return std::ranges::binary_search(training.pipeline.inputs->columns, column) &&
         training.problem.table.columns[column].name != training.spec.order_by();
}

// Columns that add up to the target.
struct Sum {
  struct Term {
    int column;
    double weight;
  };

  // Empty if none was found.
  std::vector<Term> terms;
  // The share of the target's variance that the sum accounts for.
  double explained = 0;
};

// giveaways.cc
Sum FindSum(const Training& training, const Survey& survey);
Warning SumGivesTargetAway(const Training& training, const Sum& sum);
// Passes over the columns that other warnings account for.
Warning ColumnGivesTargetAway(const Training& training, const Survey& survey,
                              std::span<const int> passed_over);

// roles.cc
Warning IdIsAFeature(const Training& training, std::span<const int> ids);
// The likeliest column to name the entity that each row is about, if splits are shuffled.
std::optional<int> FindShuffledEntity(const Training& training, const Survey& survey);
Warning EntityIsShuffled(const Training& training, std::optional<int> entity);
Warning TimeIsShuffled(const Training& training, const Survey& survey);

// repeats.cc
Warning RowsRepeat(const Training& training, std::span<const int> ids);

// results.cc
Warning BaselineIsAsGood(const Training& training);
Warning TrainingScoreIsFarAhead(const Training& training);
Warning FoldsDisagree(const Training& training);
Warning BestIsOnEdgeOfGrid(const Training& training);
Warning FewErrorsDominate(const Training& training);

}  // namespace tabserve::checks
