// A request of either protocol, read in place: parsing finds where the columns are and copies
// nothing. Building generated messages instead would cost several times as much as a light model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/contract/findings.h"
#include "tabserve/server/wire/limits.h"

namespace tabserve::server {

enum class Protocol : uint8_t { kPredict, kPredictStream, kOpenInference };

enum class Element : uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat16,
  kBfloat16,
  kFloat,
  kDouble,
  kText,
  kCodedText,
};

// Where a repeated protobuf field is: in `message`, or in its sub-message `container` if that is
// not 0. A sub-message may come in several pieces, and a repeated field in several runs.
struct FieldPath {
  absl::string_view message;
  uint32_t container = 0;
  uint32_t field = 0;
};

struct WireColumn {
  // Why the column cannot be read. That matters only if the model takes it.
  struct Flaw {
    Violation::Reason reason;
    std::string description;
  };

  absl::string_view name;
  // With no field, the message is the elements themselves, as in Open Inference's raw form.
  FieldPath cells;
  // The number of cells. Only for raw texts is this still to be verified.
  size_t rows = 0;
  std::unique_ptr<Flaw> flaw;
  Element element = Element::kDouble;
  bool has_null_rows = false;
};

// The views point into the request's bytes.
struct Request {
  Protocol protocol = Protocol::kPredict;
  absl::string_view bytes;
  absl::string_view model;
  // 0 means routed.
  int64_t version = 0;
  absl::string_view id;
  bool partial = false;
  // The number of row messages, or the length of the longest column.
  size_t rows = 0;

  // At most one of these two is filled.
  std::vector<absl::string_view> row_messages;
  std::vector<WireColumn> columns;

  // Open Inference only.
  std::vector<absl::string_view> raw_contents;
  std::vector<absl::string_view> wanted_outputs;
};

// `bytes` must be followed by kTextPadding readable bytes. Reuse `request` to avoid allocation.
// Even after a failure it has whatever model, version and id were read.
absl::Status ParseRequest(Protocol protocol, absl::string_view bytes, const Limits& limits,
                          Request& request);

}  // namespace tabserve::server
