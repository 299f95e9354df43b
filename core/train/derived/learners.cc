#include "tabserve/train/learners.h"

namespace tabserve {

std::vector<Learner> DerivedLearners() { return {}; }

}  // namespace tabserve
