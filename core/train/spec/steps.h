// Steps by name and by `step__param` path.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "tabserve/v1/spec.pb.h"

namespace tabserve {

using Steps = google::protobuf::RepeatedPtrField<spec::Step>;

// Such as "standard_scaler". A step with no kind is "passthrough".
std::string KindOf(const spec::Step& step);
const google::protobuf::Message& SettingsOf(const spec::Step& step);

// Names every unnamed step after its kind, numbering repeats, at every depth. Fails if two steps or
// branches in one list have the same name.
absl::Status NameSteps(Steps& steps);

// Sets what `path` leads to: a whole step, a branch's columns, or a setting. Names in the path are
// joined by "__" or ".". The last step also answers to "model".
absl::Status SetStepPath(absl::string_view path, const spec::Node& value, Steps& steps);

// Sets the field that a path such as "holdout.fraction" or "types.Pclass" leads to.
absl::Status SetFieldPath(absl::string_view path, const spec::Node& value, absl::string_view what,
                          google::protobuf::Message& message);

}  // namespace tabserve
