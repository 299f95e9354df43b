// Changing which versions of a model answer requests. Each call holds the model's lock from its
// first read to its last write, so calls at the same time take effect one after another.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/repository/routing.h"
#include "tabserve/runtime/artifact/artifact.h"

namespace tabserve {

// How far back `rollback` can go. With no limit, `prune` could never remove a version that had
// once been live.
inline constexpr size_t kMaxPrevious = 10;

struct Promotion {
  enum Role { kLive, kCanary, kShadow };

  // Absent: the latest.
  std::optional<VersionNumber> version;
  Role role = kLive;
  double canary_percent = 0;
  // Go ahead even if today's callers would break, or the routing file is damaged. It does not open
  // the gate.
  bool force = false;
  // If set, it has the last word. `live` is null if no live version can be loaded.
  std::function<absl::Status(const LoadedArtifact& candidate, const LoadedArtifact* live)> gate;
};

struct RoutingChange {
  // Absent if no version was live.
  std::optional<Routing> before;
  Routing after;
  // Those that callers could send before, and that will now be refused.
  std::vector<std::string> lost_columns;
};

// Verifies a version and gives it a role. A new live version ends any canary and shadow.
absl::StatusOr<RoutingChange> Promote(const std::string& model_folder, const Promotion& promotion);

// Ends the canary and the shadow if there is either, and otherwise returns to the version that was
// live before. A version that was answering stays as the shadow if it alone knows some column.
absl::StatusOr<RoutingChange> RollBack(const std::string& model_folder);

// Deletes all but the `keep` newest versions and those that the routing names. Returns the deleted.
absl::StatusOr<std::vector<VersionNumber>> Prune(const std::string& model_folder, size_t keep);

}  // namespace tabserve
