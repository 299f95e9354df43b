// What a single YAML value means to a setting that is a number, a truth value, a word or a text.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/v1/spec/options.pb.h"

namespace tabserve {

// `null`, nothing at all, or Python's `None`.
bool IsNull(const spec::Node& node);

// How an enum value is written.
std::string WordOf(const google::protobuf::EnumValueDescriptor& value);

// Whether the node is written as a value of the field's type is. Stricter than SetScalar, which
// also takes 100.0 for an integer.
bool LooksLike(const spec::Node& node, const google::protobuf::FieldDescriptor& field);

// What the field takes, such as "a whole number" or "mean or median".
std::string DescribeScalar(const google::protobuf::FieldDescriptor& field);

// Sets the field, or appends to it if it is repeated. Errors call the setting `what`.
absl::Status SetScalar(const spec::Node& node, const google::protobuf::FieldDescriptor& field,
                       absl::string_view what, google::protobuf::Message& message);

// The error for a node that is not what a setting takes.
absl::Status WrongValue(const spec::Node& node, absl::string_view what, absl::string_view wanted);

}  // namespace tabserve
