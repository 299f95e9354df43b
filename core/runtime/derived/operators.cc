#include "tabserve/runtime/derived/operators.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "tabserve/runtime/math/elementary.h"
#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/runtime/plan/plan.h"

namespace tabserve {
namespace {

using Operation = fitted::Derive::Operation;

double FiniteOrMissing(double x) {
  return std::abs(x) <= std::numeric_limits<double>::max() ? x : kMissingNumber;
}

template <typename Function>
Kernel Unary(Function function) {
  return NumberKernel([function](double x) { return FiniteOrMissing(function(x)); });
}

template <typename Function>
Kernel Binary(Function function) {
  return NumberKernel([function](double x, double y) { return FiniteOrMissing(function(x, y)); });
}

// For functions that do not pass NaN on by themselves.
template <typename Function>
Kernel Strict(Function function) {
  return Binary([function](double x, double y) {
    const double result = function(x, y);
    return std::isunordered(x, y) ? kMissingNumber : result;
  });
}

Kernel Elementary(void (*function)(std::span<const double>, std::span<double>)) {
  return [function](const Block& block) {
    const std::span<double> out = block.output<double>(0);
    function(block.input<double>(0), out);
    Vectorized([out] { std::ranges::transform(out, out.begin(), FiniteOrMissing); });
  };
}

// With the divisor's sign, as in Python.
double Remainder(double x, double y) {
  const double remainder = std::fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder + 0.0;
}

// The C library's pow does not give the same bits everywhere.
double Power(double base, double exponent) {
  if (std::isunordered(base, exponent)) return kMissingNumber;
  if (exponent == 0.5) return std::sqrt(base);
  const bool is_whole = std::abs(exponent) < 0x1p31 && exponent == static_cast<int>(exponent);
  double result = 1;
  if (is_whole) {
    for (int rest = std::abs(static_cast<int>(exponent)); rest > 0; rest /= 2, base *= base) {
      if (rest % 2 == 1) result *= base;
    }
    return exponent < 0 ? 1 / result : result;
  }
  Log({&base, 1}, {&result, 1});
  result *= exponent;
  Exp({&result, 1}, {&result, 1});
  return result;
}

void Where(const Block& block) {
  const std::span<const double> condition = block.input<double>(0);
  const std::span<const double> if_true = block.input<double>(1);
  const std::span<const double> if_false = block.input<double>(2);
  const std::span<double> out = block.output<double>(0);
  for (size_t row = 0; row < out.size(); ++row) {
    const double yes = if_true[row];
    const double no = if_false[row];
    out[row] = IsMissing(condition[row]) ? kMissingNumber : condition[row] != 0 ? yes : no;
  }
}

}  // namespace

std::optional<Operator> FindOperator(Operation::Kind kind) {
  constexpr bool kMakesGaps = true;
  switch (kind) {
    case Operation::NEGATE:
      return {{1, Unary(std::negate())}};
    case Operation::NOT:
      return {{1, Unary([](double x) { return IsMissing(x) ? x : x == 0 ? 1.0 : 0.0; })}};
    case Operation::ABS:
      return {{1, Unary([](double x) { return std::abs(x); })}};
    case Operation::FLOOR:
      return {{1, Unary([](double x) { return std::floor(x); })}};
    case Operation::CEIL:
      return {{1, Unary([](double x) { return std::ceil(x); })}};
    case Operation::SQRT:
      return {{1, Unary([](double x) { return std::sqrt(x); }), kMakesGaps}};
    case Operation::EXP:
      return {{1, Elementary(Exp), kMakesGaps}};
    case Operation::LOG:
      return {{1, Elementary(Log), kMakesGaps}};
    case Operation::LOG1P:
      return {{1, Elementary(Log1p), kMakesGaps}};
    case Operation::IS_MISSING:
      return {{.operands = 1,
               .kernel = Unary([](double x) { return IsMissing(x) ? 1.0 : 0.0; }),
               .fills_gaps = true}};
    case Operation::ADD:
      return {{2, Binary(std::plus()), kMakesGaps}};
    case Operation::SUBTRACT:
      return {{2, Binary(std::minus()), kMakesGaps}};
    case Operation::MULTIPLY:
      return {{2, Binary(std::multiplies()), kMakesGaps}};
    case Operation::DIVIDE:
      return {{2, Binary(std::divides()), kMakesGaps}};
    case Operation::REMAINDER:
      return {{2, Binary([](double x, double y) { return Remainder(x, y); }), kMakesGaps}};
    case Operation::POWER:
      return {{2, Binary([](double x, double y) { return Power(x, y); }), kMakesGaps}};
    case Operation::MIN:
      return {{2, Strict([](double x, double y) { return std::min(x, y); })}};
    case Operation::MAX:
      return {{2, Strict([](double x, double y) { return std::max(x, y); })}};
    case Operation::LESS:
      return {{2, Strict(std::less())}};
    case Operation::LESS_OR_EQUAL:
      return {{2, Strict(std::less_equal())}};
    case Operation::GREATER:
      return {{2, Strict(std::greater())}};
    case Operation::GREATER_OR_EQUAL:
      return {{2, Strict(std::greater_equal())}};
    case Operation::EQUAL:
      return {{2, Strict(std::equal_to())}};
    case Operation::NOT_EQUAL:
      return {{2, Strict(std::not_equal_to())}};
    case Operation::AND:
      return {{2, Strict([](double x, double y) { return (x != 0) & (y != 0); })}};
    case Operation::OR:
      return {{2, Strict([](double x, double y) { return (x != 0) | (y != 0); })}};
    case Operation::WHERE:
      return {{.operands = 3, .kernel = Where, .fills_gaps = true}};
    default:
      return std::nullopt;
  }
}

}  // namespace tabserve
