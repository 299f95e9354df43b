#include "tabserve/train/learners.h"

#include "tabserve/train/linear/models.h"

namespace tabserve {

std::vector<Learner> LinearLearners() {
  return {ModelLearner(kTakesNumbers, FitLogisticRegression, PreviewLogisticRegression),
          ModelLearner(kTakesNumbers, FitRidge, PreviewRidge),
          ModelLearner(kTakesNumbers, FitLinearRegression, PreviewLinearRegression)};
}

}  // namespace tabserve
