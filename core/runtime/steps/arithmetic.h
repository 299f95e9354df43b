// The inner loops of the steps on numbers, for the widest vectors that the CPU has.
//
// `in` and `out` have the same size and do not overlap. Gaps stay gaps, unless they are filled.
#pragma once

#include <span>

namespace tabserve::arithmetic {

using In = std::span<const double>;
using Out = std::span<double>;

void FillGaps(In in, double fill, Out out);
// (x - mean) / scale. Multiplying by the reciprocal would round differently from scikit-learn.
void Standardize(In in, double mean, double scale, Out out);
// x * scale + offset
void Stretch(In in, double scale, double offset, Out out);
void Multiply(In in, In other, Out out);
// How many of the ascending edges are at or below each cell. None is below a gap.
void CountEdges(In in, In edges, Out out);

}  // namespace tabserve::arithmetic
