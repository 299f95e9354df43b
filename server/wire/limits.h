#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace tabserve::server {

// The most that one request may hold or ask for.
struct Limits {
  size_t request_bytes = 64 << 20;
  size_t response_bytes = 64 << 20;
  size_t cell_bytes = 1 << 20;
  size_t rows = 1'000'000;
  size_t columns = 10'000;
};

// Such as "the request has too many rows: the server's --max-rows is 1000000. Send fewer at once."
inline absl::Status LimitError(absl::string_view problem, absl::string_view flag, size_t limit,
                               absl::string_view remedy = "Send fewer rows at once.") {
  return absl::ResourceExhaustedError(
      absl::StrCat(problem, ": the server's ", flag, " is ", limit, ". ", remedy));
}

}  // namespace tabserve::server
