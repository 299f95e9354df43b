#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/csv/reader.h"
#include "tabserve/v1/spec.pb.h"

namespace tabserve {

// Reads a spec from YAML text and names its steps. Errors give the line.
absl::StatusOr<spec::Spec> ParseSpec(absl::string_view yaml);

// ParseSpec on a file. The paths in the spec are made relative to the working folder, and its name
// defaults to the file's.
absl::StatusOr<spec::Spec> LoadSpec(const std::string& path);

// Applies "PATH=VALUE", where VALUE is YAML and PATH is either dotted keys or a `step__param` path.
absl::Status ApplyOverride(absl::string_view assignment, spec::Spec& spec);

// Whether the override leads into a step, and so must wait until there is a pipeline.
bool OverridesAStep(absl::string_view assignment);

// A valid model name made from a file's name.
std::string ModelNameFrom(const std::string& path);

csv::Options ReadingOptions(const spec::Data& data);
// Writes into `data` each option that is not at its default.
void OverrideReading(const csv::Options& options, spec::Data& data);

}  // namespace tabserve
