#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"

#include "tabserve/repository/routing.h"
#include "tabserve/server/clock.h"
#include "tabserve/server/models/catalog.h"
#include "tabserve/server/options.h"

namespace tabserve::server {

// Where one model is on disk.
struct ModelSource {
  std::string path;
  // If not, the path is a model's folder.
  bool is_artifact = false;

  auto operator<=>(const ModelSource&) const = default;
};

// Keeps one model up to date with its files. Whatever goes wrong with them is logged and counted
// once, and leaves the last good state in place. One thread at a time.
class ModelLoader {
 public:
  ModelLoader(ModelSource source, const WatchOptions& options);

  // Loads what has changed. Fails if the live version cannot be brought up to date.
  absl::Status Refresh();

  // A folder's name, or the name in a lone artifact once that has loaded.
  const std::string& name() const { return name_; }
  // Null until the model has loaded.
  const std::shared_ptr<const Model>& model() const { return model_; }
  uint64_t failures() const { return failures_; }
  // Whether the routing file, or a version that it asks for, is bad at present.
  bool is_failing() const;

 private:
  // What stat says of a file. It changes when the file does, or a link on the way to it.
  using Fingerprint = std::array<int64_t, 4>;

  struct Slot {
    Fingerprint fingerprint{};
    Clock::time_point tried;
    absl::Status status;
    // The last content that was good.
    Model::VersionPointer version;
  };

  static Fingerprint FingerprintOf(const std::string& path);
  absl::StatusOr<Routing> WantedRouting() const;
  const Slot& Update(VersionNumber number);
  absl::Status Load(const std::string& path, VersionNumber number, Slot& slot);
  void Adopt(Model::Roles roles);
  void Report(const absl::Status& failure);

  ModelSource source_;
  WatchOptions options_;
  std::string name_;
  std::map<VersionNumber, Slot> slots_;
  absl::Status routing_status_;
  std::shared_ptr<const Model> model_;
  uint64_t failures_ = 0;
};

}  // namespace tabserve::server
