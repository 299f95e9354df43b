#include "tabserve/repository/layout.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/repository/routing.h"

namespace tabserve {
namespace {

namespace fs = std::filesystem;

// Follows symbolic links, which Kubernetes volumes are made of.
absl::StatusOr<std::vector<std::string>> ListSubfolders(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code vanished;
    if (entry->is_directory(vanished)) names.push_back(entry->path().filename());
  }
  if (!error) return names;
  errno = error.value();
  return FileError("list", folder);
}

bool IsModelFolder(const std::string& folder) {
  // One that cannot be listed counts, so that whoever opens it reports why.
  const auto versions = ListVersions(folder);
  return !versions.ok() || !versions->empty() || PathExists(RoutingPath(folder));
}

}  // namespace

absl::Status CheckModelName(absl::string_view name) {
  const auto is_allowed = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '.' || letter == '-';
  };
  if (!name.empty() && name.size() <= 63 && absl::ascii_isalnum(name.front()) &&
      std::ranges::all_of(name, is_allowed)) {
    return absl::OkStatus();
  }
  return InputError(Quote(name),
                    " cannot be a model's name. A name has at most 63 letters, digits, '_', '.' "
                    "and '-', and starts with a letter or a digit.");
}

std::optional<VersionNumber> ParseVersion(absl::string_view text) {
  // Eighteen digits leave room to count on.
  VersionNumber version = 0;
  if (text.size() > 18 || !absl::SimpleAtoi(text, &version)) return std::nullopt;
  if (version <= 0 || absl::StrCat(version) != text) return std::nullopt;
  return version;
}

absl::StatusOr<std::vector<std::string>> ListModels(const std::string& repository) {
  ASSIGN_OR_RETURN(std::vector<std::string> names, ListSubfolders(repository));
  std::erase_if(names, [&](const std::string& name) {
    return !CheckModelName(name).ok() || !IsModelFolder(fs::path(repository) / name);
  });
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<std::vector<VersionNumber>> ListVersions(const std::string& model_folder) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListSubfolders(model_folder));
  std::vector<VersionNumber> versions;
  for (const std::string& name : names) {
    if (const auto version = ParseVersion(name)) versions.push_back(*version);
  }
  std::ranges::sort(versions);
  return versions;
}

absl::StatusOr<std::vector<VersionNumber>> RequireVersions(const std::string& model_folder) {
  ASSIGN_OR_RETURN(std::vector<VersionNumber> versions, ListVersions(model_folder));
  if (!versions.empty()) return versions;
  const std::vector<std::string> models =
      ListModels(model_folder).value_or(std::vector<std::string>());
  return absl::NotFoundError(absl::StrCat(
      model_folder, " holds no versions of a model. ",
      models.empty() ? "Name a model's folder, such as models/churn."
                     : absl::StrCat("Name one of the models in it: ", QuoteList(models), ".")));
}

std::string RoutingPath(const std::string& model_folder) {
  return fs::path(model_folder) / kRoutingFile;
}

std::string VersionFolder(const std::string& model_folder, VersionNumber version) {
  return fs::path(model_folder) / absl::StrCat(version);
}

std::string ArtifactPath(const std::string& model_folder, VersionNumber version) {
  return fs::path(VersionFolder(model_folder, version)) / kArtifactFile;
}

absl::StatusOr<std::string> ResolveArtifactPath(const std::string& model) {
  // Whoever reads a path that is not there reports it.
  std::error_code ignored;
  if (!fs::is_directory(model, ignored)) return model;
  if (std::string inside = fs::path(model) / kArtifactFile; PathExists(inside)) return inside;
  ASSIGN_OR_RETURN(const Routing routing, ReadRouting(model));
  return ArtifactPath(model, routing.live);
}

}  // namespace tabserve
