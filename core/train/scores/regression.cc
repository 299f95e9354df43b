#include <algorithm>
#include <cmath>
#include <utility>

#include "tabserve/train/scores/formulas.h"

namespace tabserve::formulas {
namespace {

// The weighted mean of `function(truth, prediction)`.
template <typename Function>
Value MeanOf(const Scorer& scorer, Function function) {
  const ScoredRows& rows = scorer.rows();
  return scorer.Mean([&](size_t row) { return function(rows.facts.target[row], rows.value(row)); });
}

double Square(double value) { return value * value; }

template <typename Function>
Value VarianceOf(const Scorer& scorer, Function function) {
  const Value mean = MeanOf(scorer, function);
  if (!mean) return std::nullopt;
  return MeanOf(scorer,
                [&](double truth, double guess) { return Square(function(truth, guess) - *mean); });
}

Value OneMinusShareOfVariance(const Scorer& scorer, Value error) {
  const std::vector<double>& target = scorer.rows().facts.target;
  if (std::ranges::adjacent_find(target, std::not_equal_to()) == target.end()) return std::nullopt;
  const Value variance = VarianceOf(scorer, [](double truth, double) { return truth; });
  return variance > 0 ? Value(1 - *error / *variance) : std::nullopt;
}

// Absolute errors and their weights, of the rows that have any weight.
std::vector<std::pair<double, double>> WeightedErrors(const Scorer& scorer) {
  std::vector<std::pair<double, double>> errors;
  for (size_t row = 0; row < scorer.rows().rows(); ++row) {
    const double error = std::abs(scorer.rows().facts.target[row] - scorer.rows().value(row));
    if (scorer.weights()[row] > 0) errors.emplace_back(error, scorer.weights()[row]);
  }
  return errors;
}

}  // namespace

Value MeanAbsoluteError(Scorer& scorer) {
  return MeanOf(scorer, [](double truth, double guess) { return std::abs(truth - guess); });
}

Value MeanSquaredError(Scorer& scorer) {
  return MeanOf(scorer, [](double truth, double guess) { return Square(truth - guess); });
}

Value MeanSquaredLogError(Scorer& scorer) {
  return MeanOf(scorer, [](double truth, double guess) {
    return Square(std::log1p(truth) - std::log1p(guess));
  });
}

Value MeanAbsolutePercentageError(Scorer& scorer) {
  return MeanOf(scorer,
                [](double truth, double guess) { return std::abs((truth - guess) / truth); });
}

Value MedianAbsoluteError(Scorer& scorer) {
  auto errors = WeightedErrors(scorer);
  std::ranges::sort(errors);
  double half = 0;
  for (const auto& [error, weight] : errors) half += weight / 2;
  for (size_t i = 0; i < errors.size(); ++i) {
    half -= errors[i].second;
    if (half == 0 && i + 1 < errors.size()) return (errors[i].first + errors[i + 1].first) / 2;
    if (half <= 0) return errors[i].first;
  }
  return std::nullopt;
}

Value MaxError(Scorer& scorer) {
  const auto errors = WeightedErrors(scorer);
  return errors.empty() ? std::nullopt : Value(std::ranges::max(errors).first);
}

Value R2(Scorer& scorer) { return OneMinusShareOfVariance(scorer, MeanSquaredError(scorer)); }

Value ExplainedVariance(Scorer& scorer) {
  return OneMinusShareOfVariance(scorer, VarianceOf(scorer, std::minus()));
}

}  // namespace tabserve::formulas
