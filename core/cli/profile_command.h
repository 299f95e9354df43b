// The command that describes a table before anything is trained on it.
#pragma once

#include <string>

#include "absl/status/status.h"

#include "tabserve/csv/reader.h"

namespace tabserve::cli {

struct ProfileArguments {
  std::string data;
  // These two may be empty.
  std::string target;
  std::string html;
  csv::Options reading;
  bool json = false;
};

absl::Status RunProfile(const ProfileArguments& arguments);

}  // namespace tabserve::cli
