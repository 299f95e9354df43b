// The commands that start from a spec or a bare table: train, merge and init.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

#include "tabserve/csv/reader.h"

namespace tabserve::cli {

struct TrainArguments {
  // A spec, or with `target` a table.
  std::string file;
  std::string target;
  std::string name;
  std::string data;
  std::string models = "models";
  std::vector<std::string> overrides;
  csv::Options reading;
  // "I/N", or empty.
  std::string shard;
  // How long `merge` waits for shards that are still running.
  int wait_seconds = 0;
  bool dry_run = false;
  bool json = false;
};

absl::Status RunTrain(const TrainArguments& arguments);
absl::Status RunMerge(const TrainArguments& arguments);
absl::Status RunInit(const TrainArguments& arguments);

}  // namespace tabserve::cli
