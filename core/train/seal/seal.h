#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/train/json.h"
#include "tabserve/train/training/training.h"

namespace tabserve {

struct PublishedVersion;

// What metadata.json holds for any version: where and when it was written, and its lineage.
Json DescribeVersion(const Json& lineage, const PublishedVersion& published,
                     const std::string& sha256);

struct SealingRequest {
  std::string repository;
  // May be empty.
  std::string git_commit;
};

// Writes the trained pipeline as a new version, with its metadata and tables, and returns the
// metadata. `render_report` turns the metadata into report.html.
absl::StatusOr<Json> Seal(const Training& training, const SealingRequest& request,
                          absl::FunctionRef<std::string(const Json& metadata)> render_report);

}  // namespace tabserve
