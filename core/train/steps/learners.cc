#include "tabserve/train/learners.h"

#include "tabserve/train/steps/one_hot_encoder.h"
#include "tabserve/train/steps/scalers.h"
#include "tabserve/train/steps/simple_imputer.h"

namespace tabserve {

std::vector<Learner> PreparationLearners() {
  constexpr unsigned kNumbersWithGaps = kTakesNumbers | kTakesMissing;
  constexpr unsigned kCategoriesToo = kNumbersWithGaps | kTakesCategories;
  return {
      StepLearner(kCategoriesToo, FitSimpleImputer, PreviewSimpleImputer),
      StepLearner(kNumbersWithGaps, FitStandardScaler),
      StepLearner(kNumbersWithGaps, FitMinMaxScaler, PreviewMinMaxScaler),
      StepLearner(kCategoriesToo, FitOneHotEncoder, PreviewOneHotEncoder),
  };
}

}  // namespace tabserve
