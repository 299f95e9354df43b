#include "tabserve/train/learners.h"

#include "tabserve/train/derived/derived.h"

namespace tabserve {

std::vector<Learner> DerivedLearners() {
  return {
      StepLearner(kAppends, FitDerive, PreviewDerive),
      StepLearner(kAppends, FitRegexExtract, PreviewRegexExtract),
      StepLearner(kAppends, FitDatetimeParts, PreviewDatetimeParts),
  };
}

}  // namespace tabserve
