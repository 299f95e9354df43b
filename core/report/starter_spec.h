#pragma once

#include <string>

#include "tabserve/train/training/training.h"

namespace tabserve {

// What `tabserve init` prints: a commented spec that trains as the prepared run would.
std::string StarterSpec(const Training& training);

}  // namespace tabserve
