#include "tabserve/train/linear/solver/kernels.h"

#include <span>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/train/linear/solver/kernels.cc"
#include "hwy/cache_control.h"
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

// Taking several rows together shares the loads of `direction` and of `sums` among them.
template <size_t kRows>
void ProjectTogether(const float* cells, size_t width, const double* direction,
                     const double* weights, double* scores, double* sums) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> floats;
  const size_t whole = width - width % hn::Lanes(d);
  const auto load = [&](size_t row, size_t i) HWY_ATTR {
    return hn::PromoteTo(d, hn::LoadU(floats, cells + row * width + i));
  };
  hn::Vec<decltype(d)> totals[kRows];
  for (auto& total : totals) total = hn::Zero(d);
  for (size_t i = 0; i < whole; i += hn::Lanes(d)) {
    const auto along = hn::LoadU(d, direction + i);
    HWY_UNROLL(8)
    for (size_t row = 0; row < kRows; ++row) {
      totals[row] = hn::MulAdd(load(row, i), along, totals[row]);
    }
  }
  HWY_UNROLL(8)
  for (size_t row = 0; row < kRows; ++row) {
    double score = scores[row] + hn::GetLane(hn::SumOfLanes(d, totals[row]));
    for (size_t i = whole; i < width; ++i) score += cells[row * width + i] * direction[i];
    scores[row] = score *= weights[row];
    for (size_t i = whole; i < width; ++i) sums[i] += score * cells[row * width + i];
    totals[row] = hn::Set(d, score);
  }
  for (size_t i = 0; i < whole; i += hn::Lanes(d)) {
    auto sum = hn::LoadU(d, sums + i);
    HWY_UNROLL(8)
    for (size_t row = 0; row < kRows; ++row) sum = hn::MulAdd(load(row, i), totals[row], sum);
    hn::StoreU(sum, d, sums + i);
    // Memory would otherwise be idle during this loop.
    hwy::Prefetch(cells + kRows * (width + i));
  }
}

void ProjectRows(FloatRows at, const double* direction, const double* weights, double* scores,
                 double* sums) {
  constexpr size_t kRows = FloatRows::kPadding;
  for (size_t row = 0; row < at.rows;) {
    const float* cells = at.cells + row * at.width;
    const bool has_enough = row + kRows <= at.rows;
    (has_enough ? ProjectTogether<kRows> : ProjectTogether<1>)(cells, at.width, direction,
                                                               weights + row, scores + row, sums);
    row += has_enough ? kRows : 1;
  }
}

// Calls `visit` with up to kMost groups at a time, and with their number as a constant. Unrolled
// over a row's groups, the loops below are twice as quick; and a group that is nearly always the
// same category does not wait for its own last store.
template <size_t kMost = 8, typename Visitor>
void ForEachBatch(Indicators at, Visitor visit) {
  for (; at.groups >= kMost; at.groups -= kMost, at.features += kMost) {
    visit(at, std::integral_constant<size_t, kMost>());
  }
  if constexpr (kMost > 1) ForEachBatch<kMost - 1>(at, visit);
}

template <size_t kGroups, class D>
HWY_INLINE void GatherVector(D d, const uint32_t* features, const double* table, size_t stride,
                             double* out) {
  auto sum = hn::LoadU(d, out);
  HWY_UNROLL(8)
  for (size_t group = 0; group < kGroups; ++group) {
    sum = hn::Add(sum, hn::LoadU(d, table + features[group] * stride));
  }
  hn::StoreU(sum, d, out);
}

template <size_t kGroups, class D>
HWY_INLINE void ScatterVector(D d, const uint32_t* features, const double* in, double* table,
                              size_t stride) {
  const auto values = hn::LoadU(d, in);
  HWY_UNROLL(8)
  for (size_t group = 0; group < kGroups; ++group) {
    double* cells = table + features[group] * stride;
    hn::StoreU(hn::Add(hn::LoadU(d, cells), values), d, cells);
  }
}

using Wide = hn::CappedTag<double, 4>;
using Single = hn::CappedTag<double, 1>;

void GatherRows(const Indicators& indicators, const double* table, size_t width, double* out) {
  ForEachBatch(indicators, [=](const Indicators at, auto groups) HWY_ATTR {
    for (size_t row = 0; row < at.rows; ++row) {
      const uint32_t* features = at.features + row * at.stride;
      if (width == 1) {
        GatherVector<groups.value>(Single(), features, table, 1, out + row);
        continue;
      }
      size_t i = 0;
      for (; i + hn::Lanes(Wide()) <= width; i += hn::Lanes(Wide())) {
        GatherVector<groups.value>(Wide(), features, table + i, width, out + row * width + i);
      }
      for (; i < width; ++i) {
        GatherVector<groups.value>(Single(), features, table + i, width, out + row * width + i);
      }
    }
  });
}

void ScatterRows(const Indicators& indicators, const double* in, size_t width, double* table,
                 size_t stride) {
  ForEachBatch(indicators, [=](const Indicators at, auto groups) HWY_ATTR {
    for (size_t row = 0; row < at.rows; ++row) {
      const uint32_t* features = at.features + row * at.stride;
      if (stride == 1) {
        ScatterVector<groups.value>(Single(), features, in + row, table, 1);
        continue;
      }
      size_t i = 0;
      for (; i + hn::Lanes(Wide()) <= width; i += hn::Lanes(Wide())) {
        ScatterVector<groups.value>(Wide(), features, in + row * width + i, table + i, stride);
      }
      for (; i < width; ++i) {
        ScatterVector<groups.value>(Single(), features, in + row * width + i, table + i, stride);
      }
    }
  });
}

void ScatterPairs(const Indicators& indicators, const double* weights, double* table,
                  size_t stride) {
  ForEachBatch(indicators, [=](const Indicators at, auto groups) HWY_ATTR {
    const size_t earlier = indicators.groups - at.groups;
    for (size_t row = 0; row < at.rows; ++row) {
      const uint32_t* features = at.features + row * at.stride;
      const double weight = weights[row];
      double* cells[groups.value];
      HWY_UNROLL(8)
      for (size_t group = 0; group < groups.value; ++group)
        cells[group] = table + features[group] * stride;
      for (const uint32_t other : std::span<const uint32_t>(features - earlier, earlier)) {
        HWY_UNROLL(8)
        for (size_t group = 0; group < groups.value; ++group) cells[group][other] += weight;
      }
      HWY_UNROLL(8)
      for (size_t other = 0; other < groups.value; ++other) {
        HWY_UNROLL(8)
        for (size_t group = other + 1; group < groups.value; ++group)
          cells[group][features[other]] += weight;
      }
    }
  });
}

}  // namespace
}  // namespace tabserve::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::linear {

HWY_EXPORT(DotVectors);
HWY_EXPORT(ProjectRows);
HWY_EXPORT(GatherRows);
HWY_EXPORT(ScatterRows);
HWY_EXPORT(ScatterPairs);

double Dot(const double* a, const double* b, size_t size) {
  return HWY_DYNAMIC_DISPATCH(DotVectors)(a, b, size);
}

void AddWeightedProjections(FloatRows rows, const double* direction, const double* weights,
                            double* scores, double* sums) {
  HWY_DYNAMIC_DISPATCH(ProjectRows)(rows, direction, weights, scores, sums);
}

void AddGathered(const Indicators& indicators, const double* table, size_t width, double* out) {
  HWY_DYNAMIC_DISPATCH(GatherRows)(indicators, table, width, out);
}

void AddScattered(const Indicators& indicators, const double* in, size_t width, double* table,
                  size_t table_stride) {
  HWY_DYNAMIC_DISPATCH(ScatterRows)(indicators, in, width, table, table_stride);
}

void AddPairs(const Indicators& indicators, const double* weights, double* table,
              size_t table_stride) {
  HWY_DYNAMIC_DISPATCH(ScatterPairs)(indicators, weights, table, table_stride);
}

}  // namespace tabserve::linear
#endif
