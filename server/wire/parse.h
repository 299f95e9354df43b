// The two halves of ParseRequest. They throw on a malformed message: see fields.h.
#pragma once

#include "absl/status/status.h"

#include "tabserve/server/wire/request.h"

namespace tabserve::server {

absl::Status ParsePredictRequest(const Limits& limits, Request& request);
absl::Status ParseInferRequest(const Limits& limits, Request& request);

absl::Status TooManyColumnsError(const Limits& limits);
absl::Status TooManyRowsError(const Limits& limits);
absl::Status LongTextError(absl::string_view column, const Limits& limits);

// The number that Open Inference's text for a version stands for: 0 for the empty text, and -1,
// which no version has, for anything but a number.
int64_t InferVersion(absl::string_view text);

}  // namespace tabserve::server
