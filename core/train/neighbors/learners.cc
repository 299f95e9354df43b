#include "tabserve/train/learners.h"

#include "tabserve/train/neighbors/averages.h"
#include "tabserve/train/neighbors/resampling/resamplers.h"
#include "tabserve/train/neighbors/svc/svc.h"

namespace tabserve {

std::vector<Learner> NeighborLearners() {
  constexpr unsigned kTakesPoints = kTakesNumbers | kTakesCategories;
  return {
      StepLearner(kTakesNumbers | kTakesMissing, FitKnnImputer, PreviewKnnImputer),
      StepLearner(kTakesAnything, FitRandomUnderSampler,
                  PreviewResampler<spec::RandomUnderSampler>),
      StepLearner(kTakesAnything, FitRandomOverSampler, PreviewResampler<spec::RandomOverSampler>),
      StepLearner(kTakesPoints, FitSmote, PreviewResampler<spec::Smote>),
      StepLearner(kTakesPoints, FitAdasyn, PreviewResampler<spec::Adasyn>),
      StepLearner(kTakesPoints, FitSmoteEnn, PreviewResampler<spec::SmoteEnn>),
      StepLearner(kTakesPoints, FitSmoteTomek, PreviewResampler<spec::SmoteTomek>),
      ModelLearner(kTakesNumbers, FitSvc, PreviewSvc),
      ModelLearner(kTakesNumbers, FitKNeighbors)};
}

}  // namespace tabserve
