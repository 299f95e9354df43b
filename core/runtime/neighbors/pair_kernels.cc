// The vector loops behind pairs.h.

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numbers>
#include <type_traits>

#include "tabserve/runtime/neighbors/pairs.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/neighbors/pair_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Doubles feed predictions, so they must not be fused on just some CPUs.
template <class V>
HWY_INLINE V MultiplyAdd(V a, V b, V c) {
  if constexpr (std::is_same_v<hn::TFromV<V>, float>) return hn::MulAdd(a, b, c);
  return hn::Add(hn::Mul(a, b), c);
}

// For each of a panel's points, the number of groups in which it has the probe's code.
HWY_INLINE void CountMatches(const Code* probe, const Code* panel, size_t groups, Code* matches) {
  const hn::CappedTag<Code, kPanelPoints / 4> d;
  const size_t lanes = hn::Lanes(d);
  for (size_t point = 0; point < kPanelPoints; point += 4 * lanes) {
    hn::Vec<decltype(d)> counts[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (size_t group = 0; group < groups; ++group) {
      const auto code = hn::Set(d, probe[group]);
      HWY_UNROLL(4)
      for (size_t i = 0; i < 4; ++i) {
        const auto codes = hn::LoadU(d, panel + group * kPanelPoints + point + i * lanes);
        counts[i] = hn::Sub(counts[i], hn::VecFromMask(d, hn::Eq(codes, code)));
      }
    }
    HWY_UNROLL(4)
    for (size_t i = 0; i < 4; ++i) hn::StoreU(counts[i], d, matches + point + i * lanes);
  }
}

template <class D>
HWY_INLINE hn::Vec<D> LoadCounts(D d, const Code* counts) {
  const auto integers = hn::LoadU(hn::Rebind<Code, D>(), counts);
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    return hn::ConvertTo(d, integers);
  } else {
    return hn::PromoteTo(d, integers);
  }
}

template <size_t kProbes, size_t kVectors, typename T>
HWY_INLINE void ComparePanel(const Probes<T>& probes, size_t first, const Panels<T>& panels,
                             size_t panel, T* out, size_t stride) {
  const hn::CappedTag<T, kPanelPoints / kVectors> d;
  const size_t lanes = hn::Lanes(d);
  const size_t dimensions = panels.dimensions;
  const size_t groups = panels.groups;
  Code matches[kProbes][kPanelPoints];
  for (size_t probe = 0; probe < kProbes; ++probe) {
    CountMatches(probes.codes.data() + (first + probe) * groups,
                 panels.codes.data() + panel * groups * kPanelPoints, groups, matches[probe]);
  }
  const T* left = probes.numbers.data() + first * dimensions;
  for (size_t point = 0; point < kPanelPoints; point += kVectors * lanes) {
    hn::Vec<decltype(d)> sums[kProbes * kVectors];
    HWY_UNROLL(16)
    for (size_t i = 0; i < kProbes * kVectors; ++i) {
      const size_t at = point + i % kVectors * lanes;
      const auto squares = hn::Add(hn::LoadU(d, &panels.squares[panel * kPanelPoints + at]),
                                   hn::Set(d, probes.squares[first + i / kVectors]));
      sums[i] = MultiplyAdd(LoadCounts(d, &matches[i / kVectors][at]), hn::Set(d, probes.factor),
                            squares);
    }
    const T* right = panels.numbers.data() + panel * dimensions * kPanelPoints + point;
    for (size_t k = 0; k < dimensions; ++k, right += kPanelPoints) {
      HWY_UNROLL(16)
      for (size_t i = 0; i < kProbes * kVectors; ++i) {
        sums[i] = MultiplyAdd(hn::Set(d, left[i / kVectors * dimensions + k]),
                              hn::LoadU(d, right + i % kVectors * lanes), sums[i]);
      }
    }
    HWY_UNROLL(16)
    for (size_t i = 0; i < kProbes * kVectors; ++i) {
      hn::StoreU(sums[i], d, out + i / kVectors * stride + point + i % kVectors * lanes);
    }
  }
}

template <typename T>
void Compare(const Probes<T>& probes, const Panels<T>& panels, PairRange range, T* out) {
  constexpr size_t kMany = PairRange::kProbesAtOnce;
  const size_t stride = range.stride();
  for (size_t probe = 0; probe < range.probes;) {
    const bool has_many = probe + kMany <= range.probes;
    for (size_t i = 0; i < range.panels; ++i) {
      T* cells = out + probe * stride + i * kPanelPoints;
      const size_t first = range.first_probe + probe;
      if (has_many) {
        ComparePanel<kMany, 2>(probes, first, panels, range.first_panel + i, cells, stride);
      } else {
        ComparePanel<1, 4>(probes, first, panels, range.first_panel + i, cells, stride);
      }
    }
    probe += has_many ? kMany : 1;
  }
}

size_t ListNotAbove(std::span<const float> values, float limit, uint16_t* positions) {
  const hn::CappedTag<float, 8> d;
  size_t count = 0;
  for (size_t panel = 0; panel < values.size(); panel += kPanelPoints) {
    uint32_t above = 0;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kPanelPoints; i += hn::Lanes(d)) {
      uint8_t bits[8];
      hn::StoreMaskBits(d, hn::Gt(hn::LoadU(d, &values[panel + i]), hn::Set(d, limit)), bits);
      above |= uint32_t{bits[0]} << i;
    }
    for (uint32_t rest = ~above; rest != 0; rest &= rest - 1) {
      positions[count++] = panel + std::countr_zero(rest);
    }
  }
  return count;
}

// The series of 2^r, for |r| <= 1/2: good to 1e-14 in doubles, and to rounding in floats.
template <typename T>
constexpr auto kPowerSeries = [] {
  std::array<T, sizeof(T) == 4 ? 7 : 12> series{};
  double term = 1;
  for (size_t i = 0; i < series.size(); term *= std::numbers::ln2 / ++i) series[i] = term;
  return series;
}();

// exp(-gamma x). It dominates the cost of a model, and takes half the time of Exp because it needs
// neither the last bits nor any special case. Four vectors at a time hide each step's latency.
template <typename T>
void ApplyRbf(double gamma, std::span<T> values) {
  constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  const hn::CappedTag<T, kPanelPoints / 4> d;
  const hn::RebindToUnsigned<decltype(d)> bits;
  const auto scale = hn::Set(d, static_cast<T>(-gamma * std::numbers::log2e));
  // Far enough from 0 that products with it are not subnormal, which would be slow.
  const auto lowest = hn::Set(d, static_cast<T>(std::numeric_limits<T>::min_exponent) / 2);
  // Adding this rounds to an integer, and leaves that in the low bits of the sum.
  const auto rounder = hn::Set(d, static_cast<T>(uint64_t{3} << (kFractionBits - 1)));
  for (size_t first = 0; first < values.size(); first += 4 * hn::Lanes(d)) {
    hn::Vec<decltype(d)> whole[4], rest[4], sums[4];
    HWY_UNROLL(4)
    for (size_t i = 0; i < 4; ++i) {
      auto power = hn::Mul(hn::LoadU(d, &values[first + i * hn::Lanes(d)]), scale);
      power = hn::Min(hn::IfThenElse(hn::Gt(power, lowest), power, lowest), hn::Zero(d));
      whole[i] = hn::Add(power, rounder);
      rest[i] = hn::Sub(power, hn::Sub(whole[i], rounder));
      sums[i] = hn::Set(d, kPowerSeries<T>.back());
    }
    HWY_UNROLL(48)
    for (size_t i = 4 * (kPowerSeries<T>.size() - 1); i > 0; --i) {
      sums[i % 4] = MultiplyAdd(sums[i % 4], rest[i % 4], hn::Set(d, kPowerSeries<T>[(i - 1) / 4]));
    }
    HWY_UNROLL(4)
    for (size_t i = 0; i < 4; ++i) {
      const auto exponent = hn::ShiftLeft<kFractionBits>(hn::BitCast(bits, whole[i]));
      hn::StoreU(hn::BitCast(d, hn::Add(hn::BitCast(bits, sums[i]), exponent)), d,
                 &values[first + i * hn::Lanes(d)]);
    }
  }
}

template <typename T>
void ApplyFunction(const KernelFunction kernel, std::span<T> values) {
  if (kernel.kind == KernelFunction::kRbf) ApplyRbf(kernel.gamma, values);
  if (kernel.kind != KernelFunction::kPolynomial) return;
  const hn::CappedTag<T, kPanelPoints> d;
  for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    const auto base =
        MultiplyAdd(hn::LoadU(d, &values[i]), hn::Set(d, static_cast<T>(kernel.gamma)),
                    hn::Set(d, static_cast<T>(kernel.coef0)));
    auto power = hn::Set(d, 1);
    for (int times = 0; times < kernel.degree; ++times) power = hn::Mul(power, base);
    hn::StoreU(power, d, &values[i]);
  }
}

void CompareDoubles(const Probes<double>& probes, const Panels<double>& panels, PairRange range,
                    double* out) {
  Compare(probes, panels, range, out);
}

void CompareFloats(const Probes<float>& probes, const Panels<float>& panels, PairRange range,
                   float* out) {
  Compare(probes, panels, range, out);
}

void ApplyToDoubles(KernelFunction kernel, std::span<double> values) {
  ApplyFunction(kernel, values);
}
void ApplyToFloats(KernelFunction kernel, std::span<float> values) {
  ApplyFunction(kernel, values);
}

}  // namespace
}  // namespace tabserve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve {

HWY_EXPORT(CompareDoubles);
HWY_EXPORT(CompareFloats);
HWY_EXPORT(ListNotAbove);
HWY_EXPORT(ApplyToDoubles);
HWY_EXPORT(ApplyToFloats);

void ComparePairs(const Probes<double>& probes, const Panels<double>& panels, PairRange range,
                  double* out) {
  HWY_DYNAMIC_DISPATCH(CompareDoubles)(probes, panels, range, out);
}

void ComparePairs(const Probes<float>& probes, const Panels<float>& panels, PairRange range,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(CompareFloats)(probes, panels, range, out);
}

size_t FindNotAbove(std::span<const float> values, float limit, uint16_t* positions) {
  return HWY_DYNAMIC_DISPATCH(ListNotAbove)(values, limit, positions);
}

void KernelFunction::Apply(std::span<double> values) const {
  HWY_DYNAMIC_DISPATCH(ApplyToDoubles)(*this, values);
}

void KernelFunction::Apply(std::span<float> values) const {
  HWY_DYNAMIC_DISPATCH(ApplyToFloats)(*this, values);
}

}  // namespace tabserve
#endif
