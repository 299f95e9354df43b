#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tabserve/csv/reader.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/scores/scored_rows.h"

namespace tabserve {

struct ScoredFile {
  Task task;
  // In the file's order, weighted and grouped as the model's training was. Rows with no target are
  // left out.
  ScoredRows rows;
  // Sentences on what was odd in the file.
  std::vector<std::string> notes;
};

// Predicts a file that holds the model's target too. Fails if the contract refuses a row, or a
// label is not one of the model's classes. The file may also have `tolerated_columns`.
absl::StatusOr<ScoredFile> ScoreFile(const LoadedArtifact& artifact, const std::string& path,
                                     const csv::Options& options,
                                     std::span<const std::string> tolerated_columns = {});

}  // namespace tabserve
