#include "tabserve/server/wire/refusal.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/rpc/status.pb.h"

#include "tabserve/v1/prediction.pb.h"

namespace tabserve::server {
namespace {

std::string Details(const absl::Status& status, std::span<const Violation> violations) {
  google::rpc::BadRequest bad_request;
  for (const Violation& violation : violations) {
    auto& entry = *bad_request.add_field_violations();
    entry.set_field(violation.row ? absl::StrCat(violation.column, "[", *violation.row, "]")
                                  : violation.column);
    entry.set_description(violation.description);
    entry.set_reason(absl::AsciiStrToUpper(ReasonName(violation.reason)));
  }
  google::rpc::Status details;
  details.set_code(static_cast<int>(status.code()));
  details.set_message(std::string(status.message()));
  if (!details.add_details()->PackFrom(bad_request)) details.clear_details();
  return details.SerializeAsString();
}

// The message travels percent-encoded, and the details in base 64.
size_t EncodedBytes(const Trailer& trailer) {
  constexpr size_t kOtherHeaders = 400;
  const size_t escaped = std::ranges::count_if(trailer.status.message(), [](char byte) {
    return !absl::ascii_isprint(byte) || byte == '%';
  });
  return kOtherHeaders + trailer.status.message().size() + 2 * escaped +
         trailer.details.size() * 4 / 3;
}

}  // namespace

absl::Status RefusalOf(const Findings& findings, size_t most) {
  return findings.Refusal([](size_t row) { return absl::StrCat("row ", row); }, most);
}

Trailer TrailerOf(const Findings& findings) {
  constexpr size_t kMostBytes = 6 << 10;
  for (size_t listed = findings.violations().size();; --listed) {
    Trailer trailer{RefusalOf(findings, listed)};
    trailer.details = Details(trailer.status, findings.violations().first(listed));
    if (listed == 0 || EncodedBytes(trailer) < kMostBytes) return trailer;
  }
}

void FillViolation(const Violation& violation, v1::Violation& message) {
  message.set_column(violation.column);
  message.set_reason(std::string(ReasonName(violation.reason)));
  if (violation.row) message.set_row(static_cast<int64_t>(*violation.row));
  message.set_description(violation.description);
}

std::string StreamError(const absl::Status& status, absl::string_view id,
                        std::span<const Violation> violations) {
  v1::PredictStreamResponse response;
  v1::PredictStreamResponse::Error& error = *response.mutable_error();
  error.set_code(static_cast<int>(status.code()));
  error.set_message(std::string(status.message()));
  error.set_id(std::string(id));
  for (const Violation& violation : violations) FillViolation(violation, *error.add_violations());
  return response.SerializeAsString();
}

}  // namespace tabserve::server
