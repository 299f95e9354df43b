#include "tabserve/runtime/neighbors/search/leaf.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/neighbors/search/leaf.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Metric kMetric>
HWY_INLINE uint32_t Measure(const Leaf& leaf, const Point& query, double limit, double* distances) {
  int32_t differing[kLeafPoints] = {};
  for (size_t group = 0; group < query.codes.size(); ++group) {
    const Code code = query.codes[group];
    const Code* codes = leaf.codes + group * kLeafPoints;
    for (size_t i = 0; i < kLeafPoints; ++i) differing[i] += DifferingIndicators(code, codes[i]);
  }

  const hn::CappedTag<double, 8> d;
  const auto features = hn::Set(d, leaf.features);
  uint32_t within = 0;
  for (size_t point = 0; point < kLeafPoints; point += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    auto unshared = hn::Zero(d);
    const double* numbers = leaf.numbers + point;
    for (const double number : query.numbers) {
      const auto offset = hn::Sub(hn::LoadU(d, numbers), hn::Set(d, number));
      numbers += kLeafPoints;
      auto term = kMetric == Metric::kManhattan ? hn::Abs(offset) : hn::Mul(offset, offset);
      if constexpr (kMetric == Metric::kEuclideanWithGaps) {
        const auto is_shared = hn::Eq(offset, offset);
        term = hn::IfThenElseZero(is_shared, term);
        unshared = hn::Add(unshared, hn::IfThenZeroElse(is_shared, hn::Set(d, 1)));
      }
      sum = hn::Add(sum, term);
    }
    const hn::Rebind<int32_t, decltype(d)> integers;
    sum = hn::Add(sum, hn::PromoteTo(d, hn::LoadU(integers, differing + point)));
    if constexpr (kMetric == Metric::kEuclideanWithGaps) {
      sum = hn::Mul(hn::Div(sum, hn::Sub(features, unshared)), features);
    }
    hn::StoreU(sum, d, distances + point);
    uint8_t bits[8];
    hn::StoreMaskBits(d, hn::Le(sum, hn::Set(d, limit)), bits);
    within |= uint32_t{bits[0]} << point;
  }
  return within;
}

uint32_t MeasureByMetric(const Leaf& leaf, const Point& query, double limit, double* distances) {
  switch (leaf.metric) {
    case Metric::kEuclidean:
      return Measure<Metric::kEuclidean>(leaf, query, limit, distances);
    case Metric::kEuclideanWithGaps:
      return Measure<Metric::kEuclideanWithGaps>(leaf, query, limit, distances);
    default:
      return Measure<Metric::kManhattan>(leaf, query, limit, distances);
  }
}

}  // namespace
}  // namespace tabserve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve {

HWY_EXPORT(MeasureByMetric);

uint32_t MeasureLeaf(const Leaf& leaf, const Point& query, double limit, double* distances) {
  return HWY_DYNAMIC_DISPATCH(MeasureByMetric)(leaf, query, limit, distances);
}

}  // namespace tabserve
#endif
