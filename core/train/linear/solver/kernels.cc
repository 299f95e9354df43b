#include "tabserve/train/linear/solver/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/train/linear/solver/kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::linear::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

double DotVectors(const double* a, const double* b, size_t size) {
  const hn::ScalableTag<double> d;
  const size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  size_t i = 0;
  for (; i + 2 * lanes <= size; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
    odd = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), odd);
  }
  double sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

// These two handle as many whole vectors of each row as there are from `begin` on, and return
// where they stopped. A row's groups are taken together: a group that is nearly always the same
// category would otherwise wait for its own last store.
template <class D>
size_t Gather(D d, const Indicators at, const double* table, size_t width, double* out,
              size_t begin) {
  const size_t end = width - (width - begin) % hn::Lanes(d);
  if (begin == end) return end;
  for (size_t row = 0; row < at.rows; ++row, out += width) {
    const uint32_t* features = at.features + row * at.stride;
    for (size_t i = begin; i < end; i += hn::Lanes(d)) {
      auto sum = hn::LoadU(d, out + i);
      HWY_UNROLL(4)
      for (size_t group = 0; group < at.groups; ++group) {
        sum = hn::Add(sum, hn::LoadU(d, table + i + features[group] * width));
      }
      hn::StoreU(sum, d, out + i);
    }
  }
  return end;
}

template <class D>
size_t Scatter(D d, const Indicators at, const double* in, size_t width, double* table,
               size_t table_stride, size_t begin) {
  const size_t end = width - (width - begin) % hn::Lanes(d);
  if (begin == end) return end;
  for (size_t row = 0; row < at.rows; ++row, in += width) {
    const uint32_t* features = at.features + row * at.stride;
    for (size_t i = begin; i < end; i += hn::Lanes(d)) {
      const auto values = hn::LoadU(d, in + i);
      HWY_UNROLL(4)
      for (size_t group = 0; group < at.groups; ++group) {
        double* cells = table + i + features[group] * table_stride;
        hn::StoreU(hn::Add(hn::LoadU(d, cells), values), d, cells);
      }
    }
  }
  return end;
}

void GatherRows(const Indicators& at, const double* table, size_t width, double* out) {
  const size_t tail = Gather(hn::CappedTag<double, 4>(), at, table, width, out, 0);
  Gather(hn::CappedTag<double, 1>(), at, table, width, out, tail);
}

void ScatterRows(const Indicators& at, const double* in, size_t width, double* table,
                 size_t table_stride) {
  const size_t tail = Scatter(hn::CappedTag<double, 4>(), at, in, width, table, table_stride, 0);
  Scatter(hn::CappedTag<double, 1>(), at, in, width, table, table_stride, tail);
}

}  // namespace
}  // namespace tabserve::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::linear {

HWY_EXPORT(DotVectors);
HWY_EXPORT(GatherRows);
HWY_EXPORT(ScatterRows);

double Dot(const double* a, const double* b, size_t size) {
  return HWY_DYNAMIC_DISPATCH(DotVectors)(a, b, size);
}

void AddGathered(const Indicators& indicators, const double* table, size_t width, double* out) {
  if (indicators.groups > 0) HWY_DYNAMIC_DISPATCH(GatherRows)(indicators, table, width, out);
}

void AddScattered(const Indicators& indicators, const double* in, size_t width, double* table,
                  size_t table_stride) {
  if (indicators.groups == 0) return;
  HWY_DYNAMIC_DISPATCH(ScatterRows)(indicators, in, width, table, table_stride);
}

void AddPairs(const Indicators& indicators, const double* weights, double* table,
              size_t table_stride) {
  for (size_t row = 0; row < indicators.rows; ++row) {
    const uint32_t* features = indicators.features + row * indicators.stride;
    const double weight = weights[row];
    for (size_t group = 0; group < indicators.groups; ++group) {
      double* cells = table + features[group] * table_stride;
      HWY_UNROLL(4)
      for (size_t other = 0; other <= group; ++other) cells[features[other]] += weight;
    }
  }
}

}  // namespace tabserve::linear
#endif
