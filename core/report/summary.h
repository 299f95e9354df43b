// What the terminal shows of a training run, made from its metadata.
#pragma once

#include <string>

#include "tabserve/train/json.h"

namespace tabserve {

// Takes what DescribePlan gives, for --dry-run, or a version's whole metadata.
std::string Summary(const Json& metadata);

// The scores, the confusion matrix and the classes' scores, from those keys that `json` has.
// `tested` names the rows that `test` was scored on.
std::string ScoresSummary(const Json& json, const std::string& tested);

// A number for reading, "undefined" for null, and anything else as compact text.
std::string ValueText(const Json& value);

}  // namespace tabserve
