#include "tabserve/train/learners.h"

#include <algorithm>

namespace tabserve {

std::span<const Learner> AllLearners() {
  static const auto& learners = *new std::vector([] {
    std::vector<Learner> all;
    for (const auto family :
         {PreparationLearners, DerivedLearners, LinearLearners, NeighborLearners, TreeLearners}) {
      for (Learner& learner : family()) all.push_back(std::move(learner));
    }
    return all;
  }());
  return learners;
}

const Learner* FindLearner(const google::protobuf::Descriptor* settings_type) {
  const auto found = std::ranges::find(AllLearners(), settings_type, &Learner::settings_type);
  return found == AllLearners().end() ? nullptr : &*found;
}

}  // namespace tabserve
