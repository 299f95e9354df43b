#pragma once

#include <optional>

#include "absl/status/statusor.h"

#include "tabserve/server/options.h"

namespace tabserve::server {

// Reads the command line and the TABSERVE_* variables. Empty if it printed the help or the version.
absl::StatusOr<std::optional<Options>> ParseFlags(int argc, const char* const* argv);

}  // namespace tabserve::server
