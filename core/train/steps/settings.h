// For checking a step's settings against its fields.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/plan/schema.h"

namespace google::protobuf {
class Message;
}

namespace tabserve {

// The position of the field that `setting` names. The error lists the fields.
absl::StatusOr<int> FindNamedField(absl::string_view setting, absl::string_view name,
                                   const Schema& input);

// The fields that a fitted step would make of `input`.
absl::StatusOr<Schema> SchemaAfter(const google::protobuf::Message& fitted, Schema input);

}  // namespace tabserve
