#include "tabserve/runtime/steps/expansions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/container/inlined_vector.h"

#include "tabserve/base/status.h"
#include "tabserve/runtime/math/elementary.h"
#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/runtime/steps/fields.h"

namespace tabserve {
namespace {

std::vector<std::string> BinNames(size_t bins) {
  std::vector<std::string> names;
  // scikit-learn numbers its bins as floats.
  for (size_t bin = 0; bin < bins; ++bin) names.push_back(absl::StrCat(bin, ".0"));
  return names;
}

// A binary search with no branch to mispredict.
double SearchEdges(std::span<const double> edges, double x) {
  size_t first = 0;
  for (size_t left = edges.size(); left > 1; left -= left / 2) {
    first += edges[first + left / 2 - 1] <= x ? left / 2 : 0;
  }
  return static_cast<double>(first + (edges[first] <= x));
}

// How many of the ascending edges are at or below each cell. None is below a gap.
void CountEdges(std::span<const double> in, std::span<const double> edges, std::span<double> out) {
  constexpr size_t kFewEdges = 24;
  if (edges.size() > kFewEdges) {
    for (size_t i = 0; i < in.size(); ++i) out[i] = SearchEdges(edges, in[i]);
    return;
  }
  std::ranges::fill(out, 0);
  Vectorized([=] {
    for (const double edge : edges) {
      for (size_t i = 0; i < in.size(); ++i) out[i] += edge <= in[i] ? 1.0 : 0.0;
    }
  });
}

Field PlanOrdinalBins(const Field& input, const std::vector<double>& edges, Plan& plan) {
  Field output = AsNumber(input);
  output.MarkComplete();
  return plan.AddOne(input, std::move(output), [edges](const Block& block) {
    CountEdges(block.input<double>(0), edges, block.output<double>(0));
  });
}

double CountProducts(const fitted::PolynomialFeatures& polynomial, double features) {
  double total = polynomial.include_bias() ? 1 : 0;
  double of_degree = 1;
  for (int degree = 1; degree <= polynomial.degree(); ++degree) {
    const double choices = features + (polynomial.interaction_only() ? 1 - degree : degree - 1);
    of_degree = of_degree * std::max(choices, 0.0) / degree;
    total += of_degree;
  }
  return total;
}

struct Product {
  // Positions among the features, not descending.
  absl::InlinedVector<int, 4> factors;
  Field field;
};

// As in "a^2 b".
std::string ProductName(std::span<const int> factors, const Schema& features) {
  std::string name;
  for (auto factor = factors.begin(); factor != factors.end();) {
    const auto power = std::count(factor, factors.end(), *factor);
    absl::StrAppend(&name, name.empty() ? "" : " ", features[*factor].name);
    if (power > 1) absl::StrAppend(&name, "^", power);
    factor += power;
  }
  return name;
}

// The products with one factor more than `lower`, in scikit-learn's order.
std::vector<Product> PlanNextDegree(std::span<const Product> lower, const Schema& features,
                                    bool interaction_only, Plan& plan) {
  std::vector<Product> higher;
  std::array<Field, 2> sources;
  const Kernel multiply = NumberKernel(std::multiplies<double>());
  for (int first = 0; first < features.size(); ++first) {
    const int least = interaction_only ? first + 1 : first;
    while (!lower.empty() && lower.front().factors.front() < least) lower = lower.subspan(1);
    sources[0] = features[first];
    for (const Product& rest : lower) {
      auto factors = rest.factors;
      factors.insert(factors.begin(), first);
      sources[1] = rest.field;
      Schema one;
      Field& field = one.emplace_back(
          DerivedField(ProductName(factors, features), FieldKind::kNumber, sources));
      field.encodes_category = rest.field.encodes_category && features[first].encodes_category;
      higher.push_back(
          {std::move(factors), std::move(plan.Add(sources, std::move(one), multiply)[0])});
    }
  }
  return higher;
}

void Sqrt(std::span<const double> in, std::span<double> out) {
  std::ranges::transform(in, out.begin(), [](double x) { return std::sqrt(x); });
}

void Truncate(std::span<const double> in, std::span<double> out) {
  std::ranges::transform(in, out.begin(), [](double x) { return std::trunc(x); });
}

}  // namespace

absl::StatusOr<Schema> PlanDiscretizer(const fitted::Discretizer& discretizer, const Schema& input,
                                       Plan& plan) {
  RETURN_IF_ERROR(CheckCount("sets of bins", discretizer.bins_size(), FeatureCount(input)));
  ASSIGN_OR_RETURN(Schema fields, plan.Numbers(input));
  auto bins = discretizer.bins().begin();
  for (Field& field : fields) {
    const std::vector<double> edges(bins->inner_edges().begin(), bins->inner_edges().end());
    ++bins;
    if (!std::ranges::is_sorted(edges)) return InputError("its edges are out of order");
    plan.RequireComplete(field);
    field = PlanOrdinalBins(field, edges, plan);
    if (!discretizer.one_hot()) continue;
    field = plan.Map<double, Code>(field, AsIndicators(field, BinNames(edges.size() + 1)),
                                   [](double bin) { return static_cast<Code>(bin); });
  }
  return fields;
}

absl::StatusOr<Schema> PlanPolynomialFeatures(const fitted::PolynomialFeatures& polynomial,
                                              const Schema& input, Plan& plan) {
  constexpr int kMaxDegree = 32;
  RETURN_IF_ERROR(CheckIndex("degree", polynomial.degree(), kMaxDegree + 1));
  RETURN_IF_ERROR(CheckFeatureLimit(CountProducts(polynomial, FeatureCount(input))));
  ASSIGN_OR_RETURN(const Schema features, plan.Numbers(input));
  Schema output;
  if (polynomial.include_bias()) {
    output = plan.Add({}, {Field{.name = "1", .column = "1"}},
                      [](const Block& block) { std::ranges::fill(block.output<double>(0), 1); });
  }
  output.insert(output.end(), input.begin(), input.end());
  std::vector<Product> products;
  for (int i = 0; i < features.size(); ++i) products.push_back({{i}, features[i]});
  for (int degree = 2; degree <= polynomial.degree(); ++degree) {
    products = PlanNextDegree(products, features, polynomial.interaction_only(), plan);
    for (const Product& product : products) output.push_back(product.field);
  }
  return output;
}

absl::StatusOr<Schema> PlanFunctionTransformer(const fitted::FunctionTransformer& transformer,
                                               const Schema& input, Plan& plan) {
  // In the order of the message's enum.
  constexpr std::array<void (*)(std::span<const double>, std::span<double>), 7> kFunctions = {
      Log, Log1p, Exp, Expm1, Sqrt, nullptr, Truncate};
  RETURN_IF_ERROR(CheckIndex("function", transformer.function(), kFunctions.size()));
  ASSIGN_OR_RETURN(Schema fields, plan.Numbers(input));
  if (transformer.function() == fitted::FunctionTransformer::IDENTITY) return fields;
  const Kernel kernel = [function = kFunctions[transformer.function()],
                         keeps_infinities = transformer.keeps_infinities()](const Block& block) {
    const std::span<double> results = block.output<double>(0);
    function(block.input<double>(0), results);
    if (keeps_infinities) return;
    for (double& x : results) x = std::isfinite(x) ? x : kMissingNumber;
  };
  for (Field& field : fields) {
    field.has_own_gaps = true;
    field = plan.AddOne(field, field, kernel);
  }
  return fields;
}

}  // namespace tabserve
