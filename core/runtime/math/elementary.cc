#include "tabserve/runtime/math/elementary.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabserve/runtime/math/elementary.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

// Only operations that IEEE 754 rounds exactly are used here, and never MulAdd, which is fused on
// some targets and not on others.
HWY_BEFORE_NAMESPACE();
namespace tabserve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The high part has trailing zeros, so that its product with any exponent is exact.
constexpr double kLn2High = 0x1.62e42feep-1;
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
// Adding this rounds a small number to an integer, and leaves that in the low bits of the sum.
constexpr double kRounder = 0x1.8p52;

// (exp(r) - 1 - r) / r^2 = 1/2! + r/3! + ..., to full precision for |r| <= ln(2) / 2.
constexpr auto kExpSeries = [] {
  std::array<double, 12> series{};
  double factorial = 1;
  for (size_t i = 0; i < series.size(); ++i) series[i] = 1 / (factorial *= i + 2);
  return series;
}();

// (2 atanh(s) - 2s) / s^3 = 2/3 + 2s^2/5 + ..., to full precision for |s| <= 3 - 2 sqrt(2).
constexpr auto kAtanhSeries = [] {
  std::array<double, 10> series{};
  for (size_t i = 0; i < series.size(); ++i) series[i] = 2.0 / (2 * i + 3);
  return series;
}();

// Horner's rule on pairs of terms, which halves the chain of dependent operations.
template <class D, size_t N, class V = hn::Vec<D>>
HWY_INLINE V Polynomial(D d, const std::array<double, N>& terms, V x) {
  const V square = hn::Mul(x, x);
  V sum = hn::Add(hn::Set(d, terms[N - 2]), hn::Mul(hn::Set(d, terms[N - 1]), x));
  HWY_UNROLL(8)
  for (size_t i = N - 2; i > 0; i -= 2) {
    const V pair = hn::Add(hn::Set(d, terms[i - 2]), hn::Mul(hn::Set(d, terms[i - 1]), x));
    sum = hn::Add(pair, hn::Mul(sum, square));
  }
  return sum;
}

template <class D, class V = hn::Vec<D>>
HWY_INLINE V Nearest(D d, V x) {
  return hn::Sub(hn::Add(x, hn::Set(d, kRounder)), hn::Set(d, kRounder));
}

// 2^k for a whole k in [-1022, 1023].
template <class D, class V = hn::Vec<D>>
HWY_INLINE V PowerOfTwo(D d, V k) {
  const hn::RebindToUnsigned<D> bits;
  return hn::BitCast(d,
                     hn::ShiftLeft<52>(hn::BitCast(bits, hn::Add(k, hn::Set(d, kRounder + 1023)))));
}

// Splits exp(x) into 2^k (1 + r + rest), where `rest` is much smaller than r.
template <class D, class V = hn::Vec<D>>
HWY_INLINE void SplitExp(D d, V x, V& k, V& r, V& rest) {
  k = Nearest(d, hn::Mul(x, hn::Set(d, std::numbers::log2e)));
  const V high = hn::Sub(x, hn::Mul(k, hn::Set(d, kLn2High)));
  const V low = hn::Mul(k, hn::Set(d, kLn2Low));
  r = hn::Sub(high, low);
  const V rounding = hn::Sub(hn::Sub(high, r), low);
  rest = hn::Add(rounding, hn::Mul(hn::Mul(r, r), Polynomial(d, kExpSeries, r)));
}

// log(x) + correction, where the correction is about one rounding error.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V CorrectedLog(D d, V x, V correction) {
  const hn::RebindToUnsigned<D> bits;
  const auto subnormal = hn::Lt(x, hn::Set(d, std::numeric_limits<double>::min()));
  const V normal = hn::IfThenElse(subnormal, hn::Mul(x, hn::Set(d, 0x1p54)), x);

  // x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const auto one = hn::BitCast(bits, hn::Set(d, 1.0));
  const auto root_half = hn::BitCast(bits, hn::Set(d, std::numbers::sqrt2 / 2));
  const auto shifted = hn::Add(hn::BitCast(bits, normal), hn::Sub(one, root_half));
  const auto fraction = hn::And(shifted, hn::Set(bits, (uint64_t{1} << 52) - 1));
  const V f = hn::Sub(hn::BitCast(d, hn::Add(fraction, root_half)), hn::Set(d, 1.0));
  const V exponent = hn::Or(hn::BitCast(d, hn::ShiftRight<52>(shifted)), hn::Set(d, kRounder));
  const V k = hn::Sub(hn::Sub(exponent, hn::Set(d, kRounder + 1023)),
                      hn::IfThenElseZero(subnormal, hn::Set(d, 54.0)));

  // log(1 + f) = 2 atanh(s), arranged as f less a small term, so that f is never rounded.
  const V s = hn::Div(f, hn::Add(f, hn::Set(d, 2.0)));
  const V z = hn::Mul(s, s);
  const V half_square = hn::Mul(hn::Mul(f, f), hn::Set(d, 0.5));
  const V series = hn::Mul(s, hn::Add(half_square, hn::Mul(z, Polynomial(d, kAtanhSeries, z))));
  const V small = hn::Add(series, hn::Add(hn::Mul(k, hn::Set(d, kLn2Low)), correction));
  V log = hn::Add(hn::Mul(k, hn::Set(d, kLn2High)), hn::Sub(f, hn::Sub(half_square, small)));

  log = hn::IfThenElse(hn::Eq(x, hn::Set(d, kInfinity)), x, log);
  log = hn::IfThenElse(hn::Eq(x, hn::Zero(d)), hn::Set(d, -kInfinity), log);
  return hn::IfThenElse(hn::Lt(x, hn::Zero(d)),
                        hn::Set(d, std::numeric_limits<double>::quiet_NaN()), log);
}

struct ExpFunction {
  template <class D, class V = hn::Vec<D>>
  static HWY_INLINE V Of(D d, V x) {
    V k, r, rest;
    SplitExp(d, hn::Min(hn::Max(x, hn::Set(d, -746.0)), hn::Set(d, 710.0)), k, r, rest);
    // 2^k comes in two factors, since it may itself be out of range.
    const V half = Nearest(d, hn::Mul(k, hn::Set(d, 0.5)));
    const V mantissa = hn::Add(hn::Set(d, 1.0), hn::Add(r, rest));
    return hn::Mul(hn::Mul(mantissa, PowerOfTwo(d, half)), PowerOfTwo(d, hn::Sub(k, half)));
  }
};

struct Expm1Function {
  template <class D, class V = hn::Vec<D>>
  static HWY_INLINE V Of(D d, V x) {
    V k, r, rest;
    SplitExp(d, hn::Min(hn::Max(x, hn::Set(d, -50.0)), hn::Set(d, 710.0)), k, r, rest);
    // Half of the result comes first, since 2^k may be out of range.
    const V scale = PowerOfTwo(d, hn::Sub(k, hn::Set(d, 1.0)));
    const V leading = hn::Add(hn::Sub(scale, hn::Set(d, 0.5)), hn::Mul(scale, r));
    const V half = hn::Add(leading, hn::Mul(scale, rest));
    return hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, 0x1p-54)), x, hn::Add(half, half));
  }
};

struct LogFunction {
  template <class D, class V = hn::Vec<D>>
  static HWY_INLINE V Of(D d, V x) {
    return CorrectedLog(d, x, hn::Zero(d));
  }
};

struct Log1pFunction {
  template <class D, class V = hn::Vec<D>>
  static HWY_INLINE V Of(D d, V x) {
    const V one = hn::Set(d, 1.0);
    const V sum = hn::Add(one, x);
    const V rounding = hn::Sub(x, hn::Sub(sum, one));
    return hn::IfThenElse(hn::Eq(sum, one), x, CorrectedLog(d, sum, hn::Div(rounding, sum)));
  }
};

struct SigmoidFunction {
  template <class D, class V = hn::Vec<D>>
  static HWY_INLINE V Of(D d, V x) {
    const V one = hn::Set(d, 1.0);
    const V odds = ExpFunction::Of(d, hn::Neg(hn::Abs(x)));
    return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), odds, one), hn::Add(one, odds));
  }
};

// Maps as many whole vectors as there are from `begin` on, and returns where it stopped.
template <class Function, class D>
HWY_INLINE size_t MapVectors(D d, std::span<const double> in, double* out, size_t begin) {
  size_t i = begin;
  for (; i + hn::Lanes(d) <= in.size(); i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, in.data() + i);
    // Targets differ in what they make of a NaN, so it is passed through.
    hn::StoreU(hn::IfThenElse(hn::Eq(x, x), Function::Of(d, x), x), d, out + i);
  }
  return i;
}

template <class Function>
HWY_INLINE void Map(std::span<const double> in, double* out) {
  const size_t tail = MapVectors<Function>(hn::ScalableTag<double>(), in, out, 0);
  MapVectors<Function>(hn::CappedTag<double, 1>(), in, out, tail);
}

void MapExp(std::span<const double> in, double* out) { Map<ExpFunction>(in, out); }
void MapExpm1(std::span<const double> in, double* out) { Map<Expm1Function>(in, out); }
void MapLog(std::span<const double> in, double* out) { Map<LogFunction>(in, out); }
void MapLog1p(std::span<const double> in, double* out) { Map<Log1pFunction>(in, out); }
void MapSigmoid(std::span<const double> in, double* out) { Map<SigmoidFunction>(in, out); }

}  // namespace
}  // namespace tabserve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabserve {

HWY_EXPORT(MapExp);
HWY_EXPORT(MapExpm1);
HWY_EXPORT(MapLog);
HWY_EXPORT(MapLog1p);
HWY_EXPORT(MapSigmoid);

void Exp(std::span<const double> in, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(MapExp)(in, out.data());
}

void Expm1(std::span<const double> in, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(MapExpm1)(in, out.data());
}

void Log(std::span<const double> in, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(MapLog)(in, out.data());
}

void Log1p(std::span<const double> in, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(MapLog1p)(in, out.data());
}

void Sigmoid(std::span<const double> in, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(MapSigmoid)(in, out.data());
}

}  // namespace tabserve
#endif
