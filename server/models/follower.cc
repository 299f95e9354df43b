#include "tabserve/server/models/follower.h"

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/server/log.h"

namespace tabserve::server {
namespace {

namespace fs = std::filesystem;

bool HoldsVersions(const std::string& folder) {
  return std::ranges::any_of(
      ListVersions(folder).value_or(std::vector<VersionNumber>()),
      [&](VersionNumber version) { return PathExists(ArtifactPath(folder, version)); });
}

// Sorted.
absl::StatusOr<std::vector<ModelSource>> FindSources(const std::string& path) {
  using Sources = std::vector<ModelSource>;
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return Sources{{path, true}};
  if (const std::string inside = fs::path(path) / kArtifactFile; PathExists(inside)) {
    return Sources{{inside, true}};
  }
  if (PathExists(RoutingPath(path)) || HoldsVersions(path)) return Sources{{path}};
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListModels(path));
  Sources sources;
  for (const std::string& name : names) sources.push_back({fs::path(path) / name});
  return sources;
}

}  // namespace

absl::Status Follower::Refresh() {
  const absl::StatusOr<std::vector<ModelSource>> sources = FindSources(path_);
  if (std::exchange(listing_status_, sources.status()) != sources.status() && !sources.ok()) {
    ++listing_failures_;
    Log(Level::kError, "load_failed", {{"error", std::string(listing_status_.message())}});
  }
  absl::Status first_failure = listing_status_;
  if (sources.ok()) {
    for (const ModelSource& source : *sources) {
      auto entry = followed_.find(source);
      if (entry == followed_.end()) {
        entry = followed_.emplace(source, Followed{ModelLoader(source, options_)}).first;
      }
      first_failure.Update(entry->second.loader.Refresh());
    }
    // A listing can straddle a swap of the volume, so a model must be absent from two in a row.
    for (auto entry = followed_.begin(); entry != followed_.end();) {
      const bool is_absent = !std::ranges::binary_search(*sources, entry->first);
      if (std::exchange(entry->second.was_absent, is_absent) && is_absent) {
        Log(Level::kInfo, "model_unloaded", {{"model", entry->second.loader.name()}});
        entry = followed_.erase(entry);
      } else {
        ++entry;
      }
    }
  }
  Publish();
  return first_failure;
}

void Follower::Publish() {
  Catalog catalog;
  if (listing_failures_ > 0) catalog.load_failures[""] = {listing_failures_, !listing_status_.ok()};
  for (const auto& [source, followed] : followed_) {
    const ModelLoader& loader = followed.loader;
    if (loader.model()) catalog.models[loader.name()] = loader.model();
    LoadFailures& failures = catalog.load_failures[loader.name()];
    failures.count += loader.failures();
    failures.persists |= loader.is_failing();
  }
  if (catalog != *catalog_.Get()) catalog_.Publish(std::move(catalog));
}

}  // namespace tabserve::server
