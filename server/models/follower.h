#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"

#include "tabserve/server/models/catalog.h"
#include "tabserve/server/models/model_loader.h"
#include "tabserve/server/options.h"

namespace tabserve::server {

// Keeps a catalog up to date with what --models names, and never writes there. It looks by polling,
// which works on every kind of volume and through any swap of links. One thread at a time.
class Follower {
 public:
  // `catalog` must outlive the follower.
  Follower(std::string path, const WatchOptions& options, LiveCatalog& catalog)
      : path_(std::move(path)), options_(options), catalog_(catalog) {}

  // Loads what has changed and publishes it. Returns the first failure, which is already logged.
  absl::Status Refresh();

 private:
  struct Followed {
    ModelLoader loader;
    bool was_absent = false;
  };

  void Publish();

  std::string path_;
  WatchOptions options_;
  LiveCatalog& catalog_;
  std::map<ModelSource, Followed> followed_;
  absl::Status listing_status_;
  uint64_t listing_failures_ = 0;
};

}  // namespace tabserve::server
