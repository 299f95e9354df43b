// The bytes around an artifact's protobuf message: magic, format version and checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tabserve {

inline constexpr uint32_t kArtifactFormat = 1;
// Protobuf reads no more than this.
inline constexpr size_t kMaxArtifactBytes = std::numeric_limits<int32_t>::max();

std::string WrapInEnvelope(absl::string_view payload, uint32_t format = kArtifactFormat);

// The payload, as a view into `file`, if the file is whole and of the format that we read.
absl::StatusOr<absl::string_view> OpenEnvelope(absl::string_view file);

}  // namespace tabserve
