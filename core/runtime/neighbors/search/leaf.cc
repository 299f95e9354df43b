#include "tabserve/runtime/neighbors/search/leaf.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/neighbors/search/leaf.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Sums DifferingIndicators over the groups, for each of a leaf's points.
HWY_INLINE void CountDiffering(const Code* leaf, std::span<const Code> query, int32_t* counts) {
  const hn::CappedTag<Code, kLeafPoints> d;
  for (size_t point = 0; point < kLeafPoints; point += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (size_t group = 0; group < query.size(); ++group) {
      const auto ours = hn::LoadU(d, leaf + group * kLeafPoints + point);
      const auto theirs = hn::Set(d, query[group]);
      // The sign of kNoIndicator takes 1 away.
      const auto absent = hn::Add(hn::BroadcastSignBit(ours), hn::BroadcastSignBit(theirs));
      sum = hn::Add(sum, hn::IfThenZeroElse(hn::Eq(ours, theirs), hn::Add(hn::Set(d, 2), absent)));
    }
    hn::StoreU(sum, d, counts + point);
  }
}

template <Metric kMetric>
HWY_INLINE uint32_t Measure(const Leaf& leaf, const Point& query, double limit, double* distances) {
  int32_t differing[kLeafPoints];
  CountDiffering(leaf.codes, query.codes, differing);

  // Several sums at once hide the latency of each addition.
  constexpr size_t kVectors = 4;
  const hn::CappedTag<double, kLeafPoints / kVectors> d;
  const size_t lanes = hn::Lanes(d);
  uint32_t within = 0;
  for (size_t first = 0; first < kLeafPoints; first += kVectors * lanes) {
    hn::Vec<decltype(d)> sums[kVectors];
    hn::Vec<decltype(d)> shared[kVectors];
    HWY_UNROLL(4)
    for (size_t i = 0; i < kVectors; ++i) {
      sums[i] = hn::Zero(d);
      shared[i] = hn::Set(d, leaf.features);
    }
    const double* numbers = leaf.numbers + first;
    for (const double number : query.numbers) {
      HWY_UNROLL(4)
      for (size_t i = 0; i < kVectors; ++i) {
        const auto offset = hn::Sub(hn::LoadU(d, numbers + i * lanes), hn::Set(d, number));
        auto term = kMetric == Metric::kManhattan ? hn::Abs(offset) : hn::Mul(offset, offset);
        if constexpr (kMetric == Metric::kEuclideanWithGaps) {
          const auto is_shared = hn::Eq(offset, offset);
          term = hn::IfThenElseZero(is_shared, term);
          shared[i] = hn::Sub(shared[i], hn::IfThenZeroElse(is_shared, hn::Set(d, 1)));
        }
        sums[i] = hn::Add(sums[i], term);
      }
      numbers += kLeafPoints;
    }
    HWY_UNROLL(4)
    for (size_t i = 0; i < kVectors; ++i) {
      const size_t point = first + i * lanes;
      const auto counts = hn::LoadU(hn::Rebind<int32_t, decltype(d)>(), differing + point);
      auto sum = hn::Add(sums[i], hn::PromoteTo(d, counts));
      if constexpr (kMetric == Metric::kEuclideanWithGaps) {
        sum = hn::Mul(hn::Div(sum, shared[i]), hn::Set(d, leaf.features));
      }
      hn::StoreU(sum, d, distances + point);
      uint8_t bits[8];
      hn::StoreMaskBits(d, hn::Le(sum, hn::Set(d, limit)), bits);
      within |= uint32_t{bits[0]} << point;
    }
  }
  return within;
}

void MeasureBoxPair(const BoxSides* sides, std::span<const double> query, Metric metric,
                    double* distances) {
  const hn::CappedTag<double, 2> d;
  for (size_t box = 0; box < 2; box += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (size_t i = 0; i < query.size(); ++i) {
      const auto below = hn::Sub(hn::LoadU(d, sides[i].least + box), hn::Set(d, query[i]));
      const auto above = hn::Sub(hn::Set(d, query[i]), hn::LoadU(d, sides[i].greatest + box));
      // At most one is positive. A gap in the query fails both comparisons, and is left out.
      const auto offset = hn::Or(hn::IfThenElseZero(hn::Gt(below, hn::Zero(d)), below),
                                 hn::IfThenElseZero(hn::Gt(above, hn::Zero(d)), above));
      sum = hn::Add(sum, metric == Metric::kManhattan ? offset : hn::Mul(offset, offset));
    }
    hn::StoreU(sum, d, distances + box);
  }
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
HWY_EXPORT(MeasureBoxPair);

void MeasureBoxes(const BoxSides* sides, std::span<const double> query, Metric metric,
                  double* distances) {
  HWY_DYNAMIC_DISPATCH(MeasureBoxPair)(sides, query, metric, distances);
}

uint32_t MeasureLeaf(const Leaf& leaf, const Point& query, double limit, double* distances) {
  return HWY_DYNAMIC_DISPATCH(MeasureByMetric)(leaf, query, limit, distances);
}

}  // namespace tabserve
#endif
