// How much of the target each feature explains, taken alone.
#pragma once

#include <vector>

#include "tabserve/train/data/dataset.h"

namespace tabserve {

// One of each for each feature.
struct FTests {
  std::vector<double> scores;
  std::vector<double> p_values;
};

// A constant feature scores NaN, and one that is constant within each class infinity.
FTests TestAgainstClasses(const Dataset& data, int classes);

// A constant feature scores 0, and a perfect one the largest double.
FTests TestAgainstNumber(const Dataset& data);

}  // namespace tabserve
