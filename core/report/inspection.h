// What `tabserve inspect` shows of an artifact.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/json.h"

namespace tabserve {

// The contract, each step with its input features and learned values, and the lineage.
absl::StatusOr<Json> Inspect(const LoadedArtifact& artifact);

std::string InspectionText(const Json& inspection);

}  // namespace tabserve
