#include "tabserve/train/learners.h"

namespace tabserve {

std::vector<Learner> NeighborLearners() { return {}; }

}  // namespace tabserve
