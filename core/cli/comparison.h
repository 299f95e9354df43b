// Two models scored on the same rows, for `compare` and for the gate of `promote`.
#pragma once

#include <initializer_list>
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

// A few notes on the file that gave `scored`, with a warning if one of the models was trained on
// it.
std::vector<std::string> NotesOn(const ScoredFile& scored, const std::string& path,
                                 std::initializer_list<const LoadedArtifact*> models);

}  // namespace tabserve::cli
