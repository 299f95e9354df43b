// Sets any settings message from YAML, by the rules in spec/options.proto.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/v1/spec/options.pb.h"

namespace tabserve {

// Sets the fields that `node` names, checking types and ranges. `what` names the message in errors.
absl::Status BindMessage(const spec::Node& node, absl::string_view what,
                         google::protobuf::Message& message);

// Replaces the value of one field.
absl::Status BindField(const spec::Node& node, const google::protobuf::FieldDescriptor& field,
                       google::protobuf::Message& message);

// Adds an entry to a field that is written as a map, or replaces the entry with that key.
absl::Status BindEntry(absl::string_view key, const spec::Node& value,
                       const google::protobuf::FieldDescriptor& field,
                       google::protobuf::Message& message);

// A sentence, with a space before it, on what was probably meant by a key that `type` does not
// have. Empty if nothing is close.
std::string AdviceOnKey(const google::protobuf::Descriptor& type, absl::string_view key);

// The field named `key`. The error offers the nearest valid key.
absl::StatusOr<const google::protobuf::FieldDescriptor*> FindSetting(
    const google::protobuf::Descriptor& type, absl::string_view key, absl::string_view what,
    int line);

// Fails if a field that has no default is unset.
absl::Status CheckNeeded(const google::protobuf::Message& message, absl::string_view what,
                         int line);

bool IsWrittenAsMap(const google::protobuf::FieldDescriptor& field);
bool IsWrittenByShape(const google::protobuf::Descriptor& type);

}  // namespace tabserve
