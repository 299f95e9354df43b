// From a pipeline that was fitted elsewhere to a version in a repository.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "tabserve/train/json.h"

namespace tabserve {

// Reads the hand-off at `path` (see import.proto), and writes a version only if it gives the
// original's answers. Returns the version's metadata.
absl::StatusOr<Json> Import(const std::string& path, const std::string& repository);

}  // namespace tabserve
