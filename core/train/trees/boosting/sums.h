// Gradients are rounded to integers, which add up to the same in any order. So the work can be
// divided among any number of threads, and one histogram subtracted from another, without changing
// the model.
#pragma once

#include <cstdint>

namespace tabserve::trees {

// A signed gradient in the high half and a hessian in the low half: one addition adds both.
using Sums = uint64_t;

inline int32_t GradientOf(Sums sums) { return static_cast<int32_t>(sums >> 32); }
inline int32_t HessianOf(Sums sums) { return static_cast<int32_t>(sums); }

// What 1 stands for in each half.
struct Units {
  double gradient = 1;
  double hessian = 1;
};

}  // namespace tabserve::trees
