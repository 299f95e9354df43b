#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"
#include "tests/support/server.h"

namespace tabserve::testing {

// Trains a new version from examples/NAME.yaml. `settings` are for --set.
void TrainExample(const std::string& name, const std::string& repository,
                  const std::vector<std::string>& settings = {});

// Runs the built `tabserve-client` against `server`, to its end.
Outcome RunClient(const Server& server, std::vector<std::string> arguments,
                  const std::string& input = "");

}  // namespace tabserve::testing
