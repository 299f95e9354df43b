// Elementary functions that give the same bits on every CPU and at every position in an array,
// which the C library's do not. Anything that feeds a prediction must use these.
//
// `in` and `out` have the same size, and may be the same memory. NaN, infinities and arguments
// outside the domain give what the C library gives.
#pragma once

#include <span>

namespace tabserve {

void Exp(std::span<const double> in, std::span<double> out);
void Expm1(std::span<const double> in, std::span<double> out);
void Log(std::span<const double> in, std::span<double> out);
void Log1p(std::span<const double> in, std::span<double> out);
// 1 / (1 + exp(-x))
void Sigmoid(std::span<const double> in, std::span<double> out);

}  // namespace tabserve
