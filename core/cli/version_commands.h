// The commands that work on a model's versions: promote, rollback, prune, versions and compare.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/csv/reader.h"

namespace tabserve::cli {

struct VersionArguments {
  // A model's folder. For `compare`, this and `other_model` may also be versions or artifacts.
  std::string model;
  std::string other_model;
  // A number, or "latest".
  std::string version;
  std::optional<double> canary_percent;
  bool shadow = false;
  bool force = false;
  std::vector<std::string> requirements;
  std::string data;
  csv::Options reading;
  size_t keep = 0;
  bool json = false;
};

absl::Status RunPromote(const VersionArguments& arguments);
absl::Status RunRollback(const VersionArguments& arguments);
absl::Status RunPrune(const VersionArguments& arguments);
absl::Status RunVersions(const VersionArguments& arguments);
absl::Status RunCompare(const VersionArguments& arguments);

}  // namespace tabserve::cli
