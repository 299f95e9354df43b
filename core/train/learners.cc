#include "tabserve/train/learners.h"

#include <algorithm>
#include <vector>

#include "tabserve/train/derived/derived.h"
#include "tabserve/train/linear/models.h"
#include "tabserve/train/neighbors/averages.h"
#include "tabserve/train/neighbors/resampling/resamplers.h"
#include "tabserve/train/neighbors/svc/svc.h"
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
#include "tabserve/train/trees/boosting/boosting.h"
#include "tabserve/train/trees/forest/forest.h"

namespace tabserve {

std::span<const Learner> AllLearners() {
  constexpr unsigned kNumbersWithGaps = kTakesNumbers | kTakesMissing;
  constexpr unsigned kNumbersOrCategories = kTakesNumbers | kTakesCategories;
  constexpr unsigned kCategoriesToo = kNumbersWithGaps | kTakesCategories;
  static const auto& learners = *new std::vector<Learner>{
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

      StepLearner(kAppends, FitDerive, PreviewDerive),
      StepLearner(kAppends, FitRegexExtract, PreviewRegexExtract),
      StepLearner(kAppends, FitDatetimeParts, PreviewDatetimeParts),

      ModelLearner(kTakesNumbers, FitLogisticRegression, PreviewLogisticRegression),
      ModelLearner(kTakesNumbers, FitRidge, PreviewRidge),
      ModelLearner(kTakesNumbers, FitLinearRegression, PreviewLinearRegression),

      StepLearner(kNumbersWithGaps, FitKnnImputer, PreviewKnnImputer),
      StepLearner(kTakesAnything, FitRandomUnderSampler,
                  PreviewResampler<spec::RandomUnderSampler>),
      StepLearner(kTakesAnything, FitRandomOverSampler, PreviewResampler<spec::RandomOverSampler>),
      StepLearner(kNumbersOrCategories, FitSmote, PreviewResampler<spec::Smote>),
      StepLearner(kNumbersOrCategories, FitAdasyn, PreviewResampler<spec::Adasyn>),
      StepLearner(kNumbersOrCategories, FitSmoteEnn, PreviewResampler<spec::SmoteEnn>),
      StepLearner(kNumbersOrCategories, FitSmoteTomek, PreviewResampler<spec::SmoteTomek>),
      ModelLearner(kTakesNumbers, FitSvc, PreviewSvc),
      ModelLearner(kTakesNumbers, FitKNeighbors),

      ModelLearner(kCategoriesToo, FitDecisionTree, PreviewDecisionTree),
      ModelLearner(kCategoriesToo, FitRandomForest, PreviewRandomForest),
      ModelLearner(kCategoriesToo, FitGradientBoosting, PreviewGradientBoosting),
  };
  return learners;
}

const Learner* FindLearner(const google::protobuf::Descriptor* settings_type) {
  const auto found = std::ranges::find(AllLearners(), settings_type, &Learner::settings_type);
  return found == AllLearners().end() ? nullptr : &*found;
}

}  // namespace tabserve
