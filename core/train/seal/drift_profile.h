#pragma once

#include "absl/status/statusor.h"

#include "tabserve/train/data/dataset.h"
#include "tabserve/v1/fitted/profile.pb.h"

namespace tabserve {

// What the server compares recent rows with. `rows` are the real training rows as the contract
// gives them: one field for each of its columns, in its order and with its codes.
absl::StatusOr<fitted::Profile> BuildProfile(const Dataset& rows);

}  // namespace tabserve
