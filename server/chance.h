#pragma once

#include <random>

#include "tabserve/base/random.h"

namespace tabserve::server {

// True with that probability.
inline bool Chance(double probability) {
  thread_local Random random(std::random_device{}());
  return random.Uniform() < probability;
}

}  // namespace tabserve::server
