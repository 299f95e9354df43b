#include "tabserve/runtime/math/elementary.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "gtest/gtest.h"

#include "tests/support/vector_targets.h"

namespace tabserve {
namespace {

struct Function {
  const char* name;
  void (*ours)(std::span<const double>, std::span<double>);
  long double (*exact)(long double);
  int64_t ulps;
};

std::vector<double> Arguments() {
  using Limits = std::numeric_limits<double>;
  std::vector<double> arguments;
  for (const double x : {0.0, 1.0, 709.78, 709.79, 745.1, 745.2, Limits::denorm_min(),
                         Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    arguments.insert(arguments.end(), {x, -x});
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 4000; ++i) {
    const double unit = std::ldexp(static_cast<int64_t>(random()), -63);
    const double tiny = std::ldexp(unit, -(i % 60));
    arguments.insert(arguments.end(), {2 * unit, 40 * unit, 750 * unit, tiny, 1 + tiny, tiny - 1,
                                       std::ldexp(unit, i % 2098 - 1074)});
  }
  return arguments;
}

int64_t Bits(double x) { return std::bit_cast<int64_t>(x); }

using Elementary = ::testing::TestWithParam<Function>;

TEST_P(Elementary, IsCloseToTheExactValue) {
  const std::vector<double> in = Arguments();
  std::vector<double> out(in.size());
  GetParam().ours(in, out);
  for (size_t i = 0; i < in.size(); ++i) {
    const double exact = GetParam().exact(in[i]);
    if (std::isnan(exact)) {
      ASSERT_TRUE(std::isnan(out[i])) << in[i];
      continue;
    }
    ASSERT_EQ(std::signbit(out[i]), std::signbit(exact)) << in[i];
    ASSERT_EQ(std::isfinite(out[i]), std::isfinite(exact)) << in[i];
    ASSERT_LE(std::abs(Bits(out[i]) - Bits(exact)), GetParam().ulps) << in[i];
  }
}

TEST_P(Elementary, GivesTheSameBitsOnEveryTargetAloneAndInPlace) {
  const std::vector<double> in = Arguments();
  std::vector<double> expected(in.size());
  GetParam().ours(in, expected);
  testing::ForEachVectorTarget([&] {
    std::vector<double> batch = in;
    GetParam().ours(batch, batch);
    for (size_t i = 0; i < in.size(); ++i) {
      double alone = 0;
      GetParam().ours({&in[i], 1}, {&alone, 1});
      ASSERT_EQ(Bits(alone), Bits(expected[i])) << in[i];
      ASSERT_EQ(Bits(batch[i]), Bits(expected[i])) << in[i];
    }
  });
}

INSTANTIATE_TEST_SUITE_P(
    Every, Elementary,
    ::testing::Values(Function{"Exp", Exp, expl, 1}, Function{"Expm1", Expm1, expm1l, 1},
                      Function{"Log", Log, logl, 1}, Function{"Log1p", Log1p, log1pl, 1},
                      Function{"Sigmoid", Sigmoid, [](long double x) { return 1 / (1 + expl(-x)); },
                               2}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace tabserve
