#include "tabserve/train/learners.h"

namespace tabserve {

std::vector<Learner> LinearLearners() { return {}; }

}  // namespace tabserve
