#include "tabserve/train/learners.h"

#include "tabserve/train/steps/categories/one_hot_encoder.h"
#include "tabserve/train/steps/categories/ordinal_encoder.h"
#include "tabserve/train/steps/categories/target_encoder.h"
#include "tabserve/train/steps/missing/drop_missing_rows.h"
#include "tabserve/train/steps/missing/iterative_imputer.h"
#include "tabserve/train/steps/missing/simple_imputer.h"
#include "tabserve/train/steps/numbers/discretizer.h"
#include "tabserve/train/steps/numbers/functions.h"
#include "tabserve/train/steps/numbers/scalers.h"
#include "tabserve/train/steps/selection/by_model.h"
#include "tabserve/train/steps/selection/univariate.h"

namespace tabserve {

std::vector<Learner> PreparationLearners() {
  constexpr unsigned kNumbersWithGaps = kTakesNumbers | kTakesMissing;
  constexpr unsigned kCategoriesToo = kNumbersWithGaps | kTakesCategories;
  return {
      StepLearner(kCategoriesToo, FitSimpleImputer, PreviewSimpleImputer),
      StepLearner(kNumbersWithGaps, FitIterativeImputer, PreviewIterativeImputer),
      StepLearner(kTakesAnything, FitDropMissingRows, PreviewDropMissingRows),
      StepLearner(kNumbersWithGaps, FitStandardScaler),
      StepLearner(kNumbersWithGaps, FitMinMaxScaler, PreviewMinMaxScaler),
      StepLearner(kTakesNumbers, FitKBinsDiscretizer, PreviewKBinsDiscretizer),
      StepLearner(kNumbersWithGaps, FitPolynomialFeatures, PreviewPolynomialFeatures),
      StepLearner(kNumbersWithGaps, FitFunctionTransformer),
      StepLearner(kCategoriesToo, FitOneHotEncoder, PreviewOneHotEncoder),
      StepLearner(kCategoriesToo, FitOrdinalEncoder, PreviewOrdinalEncoder),
      StepLearner(kCategoriesToo, FitTargetEncoder, PreviewTargetEncoder),
      StepLearner(kTakesNumbers, FitSelectKBest, PreviewSelectKBest),
      StepLearner(kTakesNumbers, FitSelectPercentile, PreviewSelectPercentile),
      StepLearner(kCategoriesToo, FitSelectFromModel, PreviewSelectFromModel),
      StepLearner(kCategoriesToo, FitRfe, PreviewRfe),
      StepLearner(kCategoriesToo, FitSequentialFeatureSelector, PreviewSequentialFeatureSelector),
  };
}

}  // namespace tabserve
