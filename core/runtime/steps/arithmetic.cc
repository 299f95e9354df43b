#include "tabserve/runtime/steps/arithmetic.h"

#include <cstddef>

#include "tabserve/runtime/cells.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/steps/arithmetic.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

// The compiler vectorizes these plain loops once for each target.
HWY_BEFORE_NAMESPACE();
namespace tabserve::arithmetic::HWY_NAMESPACE {
namespace {

void FillGaps(In in, double fill, Out out) {
  for (size_t i = 0; i < in.size(); ++i) out[i] = IsMissing(in[i]) ? fill : in[i];
}

void Standardize(In in, double mean, double scale, Out out) {
  for (size_t i = 0; i < in.size(); ++i) out[i] = (in[i] - mean) / scale;
}

void Stretch(In in, double scale, double offset, Out out) {
  for (size_t i = 0; i < in.size(); ++i) out[i] = in[i] * scale + offset;
}

void Multiply(In in, In other, Out out) {
  for (size_t i = 0; i < in.size(); ++i) out[i] = in[i] * other[i];
}

// A binary search with no branch to mispredict.
double SearchEdges(In edges, double x) {
  size_t first = 0;
  for (size_t left = edges.size(); left > 1; left -= left / 2) {
    first += edges[first + left / 2 - 1] <= x ? left / 2 : 0;
  }
  return static_cast<double>(first + (edges[first] <= x));
}

void CountEdges(In in, In edges, Out out) {
  constexpr size_t kFewEdges = 24;
  if (edges.size() > kFewEdges) {
    for (size_t i = 0; i < in.size(); ++i) out[i] = SearchEdges(edges, in[i]);
    return;
  }
  for (double& count : out) count = 0;
  for (const double edge : edges) {
    for (size_t i = 0; i < in.size(); ++i) out[i] += edge <= in[i] ? 1.0 : 0.0;
  }
}

}  // namespace
}  // namespace tabserve::arithmetic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::arithmetic {

HWY_EXPORT(FillGaps);
HWY_EXPORT(Standardize);
HWY_EXPORT(Stretch);
HWY_EXPORT(Multiply);
HWY_EXPORT(CountEdges);

void FillGaps(In in, double fill, Out out) { HWY_DYNAMIC_DISPATCH(FillGaps)(in, fill, out); }

void Standardize(In in, double mean, double scale, Out out) {
  HWY_DYNAMIC_DISPATCH(Standardize)(in, mean, scale, out);
}

void Stretch(In in, double scale, double offset, Out out) {
  HWY_DYNAMIC_DISPATCH(Stretch)(in, scale, offset, out);
}

void Multiply(In in, In other, Out out) { HWY_DYNAMIC_DISPATCH(Multiply)(in, other, out); }

void CountEdges(In in, In edges, Out out) { HWY_DYNAMIC_DISPATCH(CountEdges)(in, edges, out); }

}  // namespace tabserve::arithmetic
#endif
