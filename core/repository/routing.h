#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/repository/layout.h"

namespace tabserve {

// Which versions of a model answer requests: the contents of routing.yaml.
struct Routing {
  struct Canary {
    VersionNumber version = 0;
    double percent = 0;
    bool operator==(const Canary&) const = default;
  };

  VersionNumber live = 0;
  // Versions that were live before, the most recent last.
  std::vector<VersionNumber> previous;
  std::optional<Canary> canary;
  std::optional<VersionNumber> shadow;

  // The versions that a server holds: the live one, the canary, the shadow and the last previous.
  std::vector<VersionNumber> Loaded() const;
  // "live", "canary", "shadow" or "previous", whichever first applies. Empty if none does.
  absl::string_view RoleOf(VersionNumber version) const;

  bool operator==(const Routing&) const = default;
};

absl::StatusOr<Routing> ParseRouting(const std::string& yaml);
std::string FormatRouting(const Routing& routing);

// With no routing file, a sole version is live and several are refused.
absl::StatusOr<Routing> ReadRouting(const std::string& model_folder);

}  // namespace tabserve
