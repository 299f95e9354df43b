// The commands of `tabserve-client`. Results go to standard output and notes to standard error.
#pragma once

#include <cstddef>

#include "absl/status/status.h"

#include "tabserve/client/client.h"
#include "tabserve/client_command/load.h"
#include "tabserve/client_command/rows.h"

namespace tabserve::client {

// Everything that the command line can say. Each command reads its own part.
struct Arguments {
  Options connection;
  Request request;
  RowSource source;
  bool json = false;
  std::string health_service;
  Load load;
  size_t rows_per_request = 1;
  bool stream = false;
};

absl::Status List(const Client& client, const Arguments& arguments);
absl::Status Describe(const Client& client, const Arguments& arguments);
absl::Status Health(const Client& client, const Arguments& arguments);
absl::Status Predict(const Client& client, const Arguments& arguments);
absl::Status Bench(const Client& client, const Arguments& arguments);

}  // namespace tabserve::client
