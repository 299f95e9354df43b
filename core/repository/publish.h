#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/repository/layout.h"
#include "tabserve/runtime/artifact/artifact.h"

namespace tabserve {

struct PublishedVersion {
  VersionNumber version = 0;
  std::string artifact_path;
  // A model's first version goes live; later ones wait to be promoted.
  bool is_live = false;
};

// A file that stands beside the artifact.
struct CompanionFile {
  std::string name;
  std::string bytes;
};

// Adds a version to the model `name`, creating folders as needed. The version is written under a
// temporary name, synced, loaded back and renamed, so a kill or a full disk at any moment leaves it
// whole or absent. Safe against other writers. `companions` is called once, with the artifact as it
// was loaded back; an error from it abandons the version.
absl::StatusOr<PublishedVersion> PublishVersion(
    const std::string& repository, const std::string& name, absl::string_view artifact_bytes,
    absl::FunctionRef<absl::StatusOr<std::vector<CompanionFile>>(const PublishedVersion&,
                                                                 const LoadedArtifact&)>
        companions);

}  // namespace tabserve
