// What is being served. A catalog is immutable: a change publishes a new one, and a request keeps
// the model that it started with, so it is answered wholly by one version.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/server/models/version.h"

namespace tabserve::server {

enum class Role : uint8_t { kLive, kCanary, kShadow, kPrevious };

absl::string_view RoleName(Role role);

// A model's loaded versions, and the routing between them.
class Model {
 public:
  using VersionPointer = std::shared_ptr<const Version>;

  // Only `live` must be set. One version may have several roles.
  struct Roles {
    VersionPointer live;
    VersionPointer canary;
    double canary_percent = 0;
    VersionPointer shadow;
    VersionPointer previous;

    bool operator==(const Roles&) const = default;
  };

  struct Member {
    VersionPointer version;
    Role role;
  };

  Model(std::string name, Roles roles);

  // The version of that number, or the live one for 0. Fails with NOT_FOUND.
  absl::StatusOr<const Member*> Find(VersionNumber number) const;
  // The version that answers a request which names none. An id gets the same one on every server.
  const Version& Route(absl::string_view id) const;

  const std::string& name() const { return name_; }
  const Roles& roles() const { return roles_; }
  const VersionPointer& shadow() const { return roles_.shadow; }
  // Each version once, under the first of its roles.
  std::span<const Member> members() const { return members_; }
  // The columns that any of the versions knows, sorted. Every version accepts them.
  std::span<const std::string> known_columns() const { return known_columns_; }

 private:
  std::string name_;
  Roles roles_;
  std::vector<Member> members_;
  std::vector<std::string> known_columns_;
};

struct LoadFailures {
  uint64_t count = 0;
  // Whether what is served still differs from what the files ask for.
  bool persists = false;

  bool operator==(const LoadFailures&) const = default;
};

struct Catalog {
  std::map<std::string, std::shared_ptr<const Model>, std::less<>> models;
  // By model, including those that never loaded.
  std::map<std::string, LoadFailures> load_failures;

  bool operator==(const Catalog&) const = default;
};

// The current catalog. Thread-safe.
class LiveCatalog {
 public:
  std::shared_ptr<const Catalog> Get() const;
  void Publish(Catalog catalog);

  // Fails with NOT_FOUND.
  absl::StatusOr<std::shared_ptr<const Model>> Find(absl::string_view name) const;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Catalog> catalog_ = std::make_shared<Catalog>();  // Guarded by mutex_.
};

}  // namespace tabserve::server
