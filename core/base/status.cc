#include "tabserve/base/status.h"

#include <cstdio>

#include "absl/strings/str_format.h"

namespace tabserve {

absl::Status Within(absl::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

int ReportExit(absl::string_view program, const absl::Status& status) {
  if (status.ok()) return 0;
  absl::FPrintF(stderr, "%s: error: %s\n", program, status.message());
  switch (status.code()) {
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kDataLoss:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kOutOfRange:
      return 2;
    default:
      return 1;
  }
}

}  // namespace tabserve
