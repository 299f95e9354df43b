// Two models scored on the same rows, for `compare` and for the gate of `promote`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/train/files/score_file.h"

namespace tabserve::cli {

struct ScoredPair {
  ScoredFile first;
  // Has the targets and the weights of `first`.
  ScoredFile second;
  std::vector<std::string> notes;
};

// The file may hold the columns of both. Fails unless they predict the same thing.
absl::StatusOr<ScoredPair> ScoreBoth(const LoadedArtifact& first, const LoadedArtifact& second,
                                     const std::string& path, const csv::Options& reading);

// A warning if the file, which gave `scored`, is the very one that the model was trained on.
std::vector<std::string> WarnIfTrainedOn(const LoadedArtifact& model, const ScoredFile& scored,
                                         const std::string& path);

}  // namespace tabserve::cli
