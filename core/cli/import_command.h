#pragma once

#include <string>

#include "absl/status/status.h"

namespace tabserve::cli {

struct ImportArguments {
  std::string file;
  std::string models = "models";
  bool json = false;
};

absl::Status RunImport(const ImportArguments& arguments);

}  // namespace tabserve::cli
