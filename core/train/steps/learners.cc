#include "tabserve/train/learners.h"

namespace tabserve {

std::vector<Learner> PreparationLearners() { return {}; }

}  // namespace tabserve
