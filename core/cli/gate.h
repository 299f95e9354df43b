// The --require flag of `promote`.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"

#include "tabserve/csv/reader.h"
#include "tabserve/runtime/artifact/artifact.h"

namespace tabserve::cli {

// A score against a number or against the live version's: "roc_auc >= live - 0.005".
struct Requirement {
  std::string text;
  std::string score;
  bool is_floor = true;
  bool is_strict = false;
  // The bound is `live_factor` times the live version's score, plus `offset`.
  bool needs_live = false;
  double live_factor = 0;
  double offset = 0;
};

absl::StatusOr<Requirement> ParseRequirement(const std::string& text);

// Scores the versions on a file, prints how each requirement fares, and fails unless all hold. An
// undefined score fails. `live` may be null.
absl::Status CheckGate(std::span<const Requirement> requirements, const LoadedArtifact& candidate,
                       const LoadedArtifact* live, const std::string& path,
                       const csv::Options& reading);

}  // namespace tabserve::cli
