// Refusals, as a call's status or as a message on a stream.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/contract/findings.h"

namespace tabserve::v1 {
class Violation;
}

namespace tabserve::server {

// INVALID_ARGUMENT listing the violations, with rows counted from 0.
absl::Status RefusalOf(const Findings& findings, size_t most = Findings::kMaxDescribed);

struct Trailer {
  absl::Status status;
  // A google.rpc.Status that holds a BadRequest.
  std::string details;
};

// Lists as many violations as fit in 6 KiB once encoded. A client that is sent more than 8 KiB
// reports RESOURCE_EXHAUSTED in place of the real status.
Trailer TrailerOf(const Findings& findings);

// A PredictStreamResponse that holds an error.
std::string StreamError(const absl::Status& status, absl::string_view id,
                        std::span<const Violation> violations);

void FillViolation(const Violation& violation, v1::Violation& message);

}  // namespace tabserve::server
