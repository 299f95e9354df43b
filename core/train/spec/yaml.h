// YAML text to spec::Node, and back.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/v1/spec/options.pb.h"

namespace tabserve {

inline constexpr size_t kMaxSpecBytes = 1 << 20;

// Expands aliases. Refuses a repeated key, and text that is too large or too deep once expanded.
absl::StatusOr<spec::Node> ParseYaml(absl::string_view text);

// The node on one line, as in "{loguniform: [0.1, 10]}".
std::string NodeText(const spec::Node& node);

// A scalar as if it had been written without quotes.
spec::Node PlainNode(absl::string_view text);

// An input error that starts with the line, unless that is 0.
absl::Status ErrorOnLine(int line, absl::string_view message);

}  // namespace tabserve
