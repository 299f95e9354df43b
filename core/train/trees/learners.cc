#include "tabserve/train/learners.h"

namespace tabserve {

std::vector<Learner> TreeLearners() { return {}; }

}  // namespace tabserve
