#include "tabserve/server/wire/request.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/server/wire/fields.h"
#include "tabserve/server/wire/parse.h"

namespace tabserve::server {
namespace {

void Restart(Protocol protocol, absl::string_view bytes, Request& request) {
  request.protocol = protocol;
  request.bytes = bytes;
  request.model = request.id = {};
  request.version = 0;
  request.partial = false;
  request.rows = 0;
  request.row_messages.clear();
  request.columns.clear();
  request.raw_contents.clear();
  request.wanted_outputs.clear();
}

}  // namespace

absl::Status TooManyColumnsError(const Limits& limits) {
  return LimitError("the request has too many columns", "--max-columns", limits.columns,
                    "Send only those that the model takes.");
}

absl::Status TooManyRowsError(const Limits& limits) {
  return LimitError("the request has too many rows", "--max-rows", limits.rows);
}

absl::Status LongTextError(absl::string_view column, const Limits& limits) {
  return LimitError(absl::StrCat("a text in column ", Quote(column), " is too long"),
                    "--max-cell-bytes", limits.cell_bytes, "Shorten it.");
}

absl::Status ParseRequest(Protocol protocol, absl::string_view bytes, const Limits& limits,
                          Request& request) {
  Restart(protocol, bytes, request);
  absl::Status status = CatchMalformed([&] {
    return protocol == Protocol::kOpenInference ? ParseInferRequest(limits, request)
                                                : ParsePredictRequest(limits, request);
  });
  // The id is sent back, and the caller could not parse an answer with such a text in it.
  if (!IsUtf8(request.id)) {
    request.id = {};
    return InputError("the request's id is not valid UTF-8.");
  }
  if (request.id.size() > limits.cell_bytes) {
    request.id = {};
    return LimitError("the request's id is too long", "--max-cell-bytes", limits.cell_bytes,
                      "Shorten it.");
  }
  RETURN_IF_ERROR(std::move(status));
  request.rows = request.row_messages.size();
  for (const WireColumn& column : request.columns) {
    request.rows = std::max(request.rows, column.rows);
  }
  return request.rows > limits.rows ? TooManyRowsError(limits) : absl::OkStatus();
}

}  // namespace tabserve::server
