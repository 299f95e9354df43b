// The table of learners: every step and model that a spec can name.
#pragma once

#include <span>

#include "tabserve/train/learner/learner.h"

namespace tabserve {

std::span<const Learner> AllLearners();

// Null if no learner takes settings of this type.
const Learner* FindLearner(const google::protobuf::Descriptor* settings_type);

}  // namespace tabserve
