// The CSV files that stand beside a model.
#pragma once

#include <string>

#include "tabserve/train/training/training.h"

namespace tabserve {

// Each held-out row's number (from 0), line, true target and answer.
std::string HoldoutCsv(const Training& training);

// Each candidate's rank, params, scores by fold, and error if it failed.
std::string SearchCsv(const Training& training);

}  // namespace tabserve
