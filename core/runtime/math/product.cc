#include "tabserve/runtime/math/product.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/math/product.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Computes a patch of the output whose sums all fit in registers.
template <size_t kRows, size_t kVectors, class D>
HWY_INLINE void AddPatch(D d, const MatrixProduct& p, size_t row, size_t column) {
  const size_t lanes = hn::Lanes(d);
  const double* left = p.left + row * p.left_stride;
  const double* right = p.right + column;
  double* out = p.out + row * p.out_stride + column;

  hn::Vec<D> sums[kRows * kVectors];
  HWY_UNROLL(16)
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    sums[i] = hn::LoadU(d, out + i / kVectors * p.out_stride + i % kVectors * lanes);
  }
  for (size_t k = 0; k < p.depth; ++k, left += p.left_column_stride, right += p.right_stride) {
    HWY_UNROLL(16)
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      const auto factor = hn::Set(d, left[i / kVectors * p.left_stride]);
      sums[i] = hn::Add(sums[i], hn::Mul(factor, hn::LoadU(d, right + i % kVectors * lanes)));
    }
  }
  HWY_UNROLL(16)
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    hn::StoreU(sums[i], d, out + i / kVectors * p.out_stride + i % kVectors * lanes);
  }
}

// Computes as many whole strips of columns as there are from `column` on, and returns where it
// stopped. A strip of the right matrix stays in the first-level cache while the rows go by.
template <size_t kRows, size_t kVectors, class D>
size_t AddStrips(D d, const MatrixProduct p, size_t column) {
  const size_t width = kVectors * hn::Lanes(d);
  for (; column + width <= p.columns; column += width) {
    size_t row = 0;
    for (; row + kRows <= p.rows; row += kRows) AddPatch<kRows, kVectors>(d, p, row, column);
    if constexpr (kRows > 2) {
      for (; row + 2 <= p.rows; row += 2) AddPatch<2, kVectors>(d, p, row, column);
      if (row < p.rows) AddPatch<1, kVectors>(d, p, row, column);
    }
  }
  return column;
}

void AddProductInSlices(const MatrixProduct& product) {
  constexpr size_t kSliceDepth = 256;
  const hn::ScalableTag<double> d;
  for (size_t k = 0; k < product.depth; k += kSliceDepth) {
    MatrixProduct slice = product;
    slice.depth = std::min(kSliceDepth, product.depth - k);
    slice.left += k * product.left_column_stride;
    slice.right += k * product.right_stride;
    size_t column = slice.rows == 1 ? AddStrips<1, 8>(d, slice, 0) : 0;
    column = AddStrips<5, 2>(d, slice, column);
    column = AddStrips<5, 1>(hn::CappedTag<double, 4>(), slice, column);
    column = AddStrips<5, 1>(hn::CappedTag<double, 2>(), slice, column);
    AddStrips<5, 1>(hn::CappedTag<double, 1>(), slice, column);
  }
}

}  // namespace
}  // namespace tabserve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve {

HWY_EXPORT(AddProductInSlices);

void AddProduct(const MatrixProduct& product) { HWY_DYNAMIC_DISPATCH(AddProductInSlices)(product); }

}  // namespace tabserve
#endif
