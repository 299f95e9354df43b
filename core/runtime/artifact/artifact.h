// The model.tabserve file. docs/artifact.md describes its bytes.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/predictor.h"

namespace tabserve {
namespace fitted {
class Artifact;
}

// An artifact that has passed its checksum, its structural checks and its self-test.
struct LoadedArtifact {
  std::shared_ptr<const fitted::Artifact> contents;
  Predictor predictor;
  // Of the whole file, in hexadecimal.
  std::string sha256;
};

absl::StatusOr<LoadedArtifact> DecodeArtifact(absl::string_view bytes);

// DecodeArtifact on a file. Errors name the file.
absl::StatusOr<LoadedArtifact> LoadArtifact(const std::string& path);

// Fills in the artifact's self-test and returns the file's bytes, the same for the same artifact.
absl::StatusOr<std::string> EncodeArtifact(fitted::Artifact& artifact);

}  // namespace tabserve
