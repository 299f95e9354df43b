#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/client/request.h"
#include "tabserve/client_command/rows.h"

namespace tabserve::client {

// Serialized requests of `rows` rows each, holding the file's first rows in turn: up to 100,000, or
// as many as one request takes. A file too short for one request is repeated.
absl::StatusOr<std::vector<std::string>> MakeRequests(const Request& request,
                                                      const RowSource& source,
                                                      const v1::Contract& contract, size_t rows);

}  // namespace tabserve::client
