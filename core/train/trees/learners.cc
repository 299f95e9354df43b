#include "tabserve/train/learners.h"

#include "tabserve/train/trees/boosting/boosting.h"
#include "tabserve/train/trees/forest/forest.h"

namespace tabserve {

std::vector<Learner> TreeLearners() {
  constexpr unsigned kTakes = kTakesNumbers | kTakesCategories | kTakesMissing;
  return {ModelLearner(kTakes, FitDecisionTree, PreviewDecisionTree),
          ModelLearner(kTakes, FitRandomForest, PreviewRandomForest),
          ModelLearner(kTakes, FitGradientBoosting, PreviewGradientBoosting)};
}

}  // namespace tabserve
