#include "tabserve/train/trees/boosting/kernels.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/train/trees/boosting/kernels.cc"
#include "hwy/cache_control.h"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tabserve::trees::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Adding this rounds a small number to an integer, and leaves that in the low bits of the sum.
constexpr double kRounder = 0x1.8p52;

Units PackRows(const double* HWY_RESTRICT gradients, const double* HWY_RESTRICT hessians,
               Units units, std::span<Sums> sums) {
  const double gradient_scale = 1 / units.gradient;
  const double hessian_scale = 1 / units.hessian;
  for (size_t i = 0; i < sums.size(); ++i) {
    const auto gradient = std::bit_cast<uint64_t>(gradients[i] * gradient_scale + kRounder);
    const auto hessian = std::bit_cast<uint64_t>(hessians[i] * hessian_scale + kRounder);
    sums[i] = gradient << 32 | (hessian & UINT32_MAX);
  }
  // A fixed number of partial sums, whatever the vectors hold.
  constexpr size_t kParts = 8;
  double gradient_parts[kParts] = {};
  double hessian_parts[kParts] = {};
  size_t i = 0;
  for (; i + kParts <= sums.size(); i += kParts) {
#pragma GCC unroll 8
    for (size_t part = 0; part < kParts; ++part) {
      gradient_parts[part] += std::abs(gradients[i + part]);
      hessian_parts[part] += hessians[i + part];
    }
  }
  Units totals{0, 0};
  for (; i < sums.size(); ++i) {
    totals.gradient += std::abs(gradients[i]);
    totals.hessian += hessians[i];
  }
  for (size_t part = 0; part < kParts; ++part) {
    totals.gradient += gradient_parts[part];
    totals.hessian += hessian_parts[part];
  }
  return totals;
}

// For each set of eight lanes, its members. Highway's own Compress would do, but with GCC it copies
// its table on every call.
alignas(32) constexpr auto kMembers = [] {
  std::array<std::array<uint32_t, 8>, 256> members{};
  for (unsigned set = 0; set < members.size(); ++set) {
    for (unsigned rest = set, i = 0; rest != 0; rest &= rest - 1)
      members[set][i++] = std::countr_zero(rest);
  }
  return members;
}();

size_t PartitionRows(std::span<RowIndex> rows, const Fork& fork, RowIndex* scratch) {
  constexpr size_t kRowsAhead = 256;
  const hn::CappedTag<RowIndex, 8> d;
  const size_t lanes = hn::Lanes(d);
  const uint8_t* cells = fork.cells;
  size_t left = 0;
  size_t i = 0;
  for (; i + lanes <= rows.size(); i += lanes) {
    // In a deep leaf of a long table, each few rows are in a cache line of their own.
    if (i + kRowsAhead + lanes <= rows.size()) {
      hwy::Prefetch(cells + rows[i + kRowsAhead]);
      hwy::Prefetch(cells + rows[i + kRowsAhead + lanes / 2]);
    }
    size_t set = 0;
#pragma GCC unroll 8
    for (size_t lane = lanes; lane > 0; --lane)
      set = 2 * set + fork.goes_left[cells[rows[i + lane - 1]]];
    const size_t others = set ^ ((size_t{1} << lanes) - 1);
    const auto vector = hn::LoadU(d, &rows[i]);
    hn::StoreU(hn::TableLookupLanes(vector, hn::SetTableIndices(d, kMembers[set].data())), d,
               &rows[left]);
    hn::StoreU(hn::TableLookupLanes(vector, hn::SetTableIndices(d, kMembers[others].data())), d,
               scratch + i - left);
    left += hwy::PopCount(set);
  }
  for (; i < rows.size(); ++i) {
    const RowIndex row = rows[left] = scratch[i - left] = rows[i];
    left += fork.GoesLeft(row);
  }
  std::copy_n(scratch, rows.size() - left, rows.data() + left);
  return left;
}

// Few CPUs convert 64-bit lanes to doubles, so this undoes the rounding trick instead.
template <class D, class U>
HWY_INLINE hn::Vec<D> SignedLowHalf(D d, U bits) {
  const hn::RebindToUnsigned<D> du;
  constexpr double kOffset = kRounder + 0x1p31;
  const auto shifted = hn::Xor(bits, hn::Set(du, std::bit_cast<uint64_t>(kOffset)));
  return hn::Sub(hn::BitCast(d, shifted), hn::Set(d, kOffset));
}

template <class D>
HWY_INLINE hn::Vec<D> RateVector(D d, const Sums* lefts, Sums total, Penalties penalties) {
  const hn::RebindToUnsigned<D> du;
  const auto sums = hn::LoadU(du, lefts);
  const auto gradient = SignedLowHalf(d, hn::ShiftRight<32>(sums));
  const auto hessian = SignedLowHalf(d, hn::And(sums, hn::Set(du, UINT32_MAX)));
  const auto l1 = hn::Set(d, penalties.l1);
  const auto l2 = hn::Set(d, penalties.l2);
  const auto left = hn::Max(hn::Sub(hn::Abs(gradient), l1), hn::Zero(d));
  const auto right =
      hn::Max(hn::Sub(hn::Abs(hn::Sub(hn::Set(d, GradientOf(total)), gradient)), l1), hn::Zero(d));
  const auto left_weight = hn::Add(hessian, l2);
  const auto right_weight = hn::Add(hn::Sub(hn::Set(d, HessianOf(total)), hessian), l2);
  return hn::Div(hn::Add(hn::Mul(hn::Mul(left, left), right_weight),
                         hn::Mul(hn::Mul(right, right), left_weight)),
                 hn::Mul(left_weight, right_weight));
}

template <class D>
HWY_INLINE double RateWith(D d, std::span<const Sums> lefts, Sums total, Penalties penalties,
                           double* merits) {
  auto best = hn::Zero(d);
  for (size_t next = 0; next < lefts.size(); next += hn::Lanes(d)) {
    // The last vector overlaps the one before.
    const size_t i = HWY_MIN(next, lefts.size() - hn::Lanes(d));
    const auto merit = RateVector(d, &lefts[i], total, penalties);
    hn::StoreU(merit, d, merits + i);
    best = hn::Max(best, merit);
  }
  return hn::GetLane(hn::MaxOfLanes(d, best));
}

double RateAll(std::span<const Sums> lefts, Sums total, Penalties penalties, double* merits) {
  const hn::ScalableTag<double> d;
  if (lefts.size() >= hn::Lanes(d)) return RateWith(d, lefts, total, penalties, merits);
  return RateWith(hn::CappedTag<double, 1>(), lefts, total, penalties, merits);
}

}  // namespace
}  // namespace tabserve::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve::trees {

HWY_EXPORT(PackRows);
HWY_EXPORT(PartitionRows);
HWY_EXPORT(RateAll);

size_t Partition(std::span<RowIndex> rows, const Fork& fork, RowIndex* scratch) {
  return HWY_DYNAMIC_DISPATCH(PartitionRows)(rows, fork, scratch);
}

Units Pack(const double* gradients, const double* hessians, Units units, std::span<Sums> sums) {
  return HWY_DYNAMIC_DISPATCH(PackRows)(gradients, hessians, units, sums);
}

double RateSides(std::span<const Sums> lefts, Sums total, Penalties penalties, double* merits) {
  return HWY_DYNAMIC_DISPATCH(RateAll)(lefts, total, penalties, merits);
}

}  // namespace tabserve::trees
#endif
