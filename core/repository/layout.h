// Where things are in a repository:
//
//   models/churn/routing.yaml
//   models/churn/2/model.tabserve, metadata.json, ...
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tabserve {

// A positive number, never reused within a model.
using VersionNumber = int64_t;

inline constexpr char kArtifactFile[] = "model.tabserve";
inline constexpr char kMetadataFile[] = "metadata.json";
inline constexpr char kRoutingFile[] = "routing.yaml";

absl::Status CheckModelName(absl::string_view name);

// The version that `text` spells, in digits alone with no leading zero.
std::optional<VersionNumber> ParseVersion(absl::string_view text);

// The names of the model folders in a repository, sorted. A folder that holds neither a version nor
// a routing file is not one.
absl::StatusOr<std::vector<std::string>> ListModels(const std::string& repository);
// Ascending.
absl::StatusOr<std::vector<VersionNumber>> ListVersions(const std::string& model_folder);
// As ListVersions, but a folder with none is refused.
absl::StatusOr<std::vector<VersionNumber>> RequireVersions(const std::string& model_folder);

std::string RoutingPath(const std::string& model_folder);
std::string VersionFolder(const std::string& model_folder, VersionNumber version);
std::string ArtifactPath(const std::string& model_folder, VersionNumber version);

// The artifact that a command's MODEL argument stands for: the file itself, the one in a version
// folder, or a model folder's live one.
absl::StatusOr<std::string> ResolveArtifactPath(const std::string& model);

}  // namespace tabserve
