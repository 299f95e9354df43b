#pragma once

#include <string>

#include "tabserve/train/json.h"

namespace tabserve {

struct Training;

// A version's report.html. `metadata` is what Seal makes of the same training.
std::string TrainingReport(const Training& training, const Json& metadata);

}  // namespace tabserve
