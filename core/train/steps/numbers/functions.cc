#include "tabserve/train/steps/numbers/functions.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/settings.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {
namespace {

fitted::PolynomialFeatures PolynomialOf(const spec::PolynomialFeatures& settings) {
  fitted::PolynomialFeatures polynomial;
  polynomial.set_degree(settings.degree());
  polynomial.set_interaction_only(settings.interaction_only());
  polynomial.set_include_bias(settings.include_bias());
  return polynomial;
}

// Fails if the function made a gap.
absl::Status CheckDomain(absl::string_view function, const Field& field,
                         std::span<const double> before, std::span<const double> after) {
  const size_t gaps = CountGaps(after);
  if (gaps == 0 || gaps == CountGaps(before)) return absl::OkStatus();
  size_t row = 0;
  while (IsMissing(before[row]) || !IsMissing(after[row])) ++row;
  return InputError(Quote(field.name), " holds ", FormatNumber(before[row]), ", of which ",
                    function,
                    " has no finite value. Choose another function, or use derive, which gives ",
                    "a missing value there.");
}

}  // namespace

absl::StatusOr<Schema> PreviewPolynomialFeatures(const spec::PolynomialFeatures& settings,
                                                 const Schema& input, PreviewContext&) {
  return SchemaAfter(PolynomialOf(settings), input);
}

absl::StatusOr<StepFit> FitPolynomialFeatures(const spec::PolynomialFeatures& settings,
                                              const Dataset& data, const FitContext&) {
  const std::vector<Extremes> extremes = FeatureExtremes(data);
  for (size_t feature = 0; feature < extremes.size(); ++feature) {
    const double largest = std::max(-extremes[feature].min, extremes[feature].max);
    if (std::isfinite(std::pow(largest, settings.degree()))) continue;
    return InputError(Quote(FeatureNames(data.schema)[feature]), " is too large for products of ",
                      "degree ", settings.degree(), ". Put a scaler before this step.");
  }
  return StepFit{{Share(PolynomialOf(settings))}};
}

absl::StatusOr<StepFit> FitFunctionTransformer(const spec::FunctionTransformer& settings,
                                               const Dataset& data, const FitContext&) {
  const std::string name = spec::FunctionTransformer::Function_Name(settings.func());
  fitted::FunctionTransformer::Function function;
  if (!fitted::FunctionTransformer::Function_Parse(name, &function)) {
    return absl::InternalError(absl::StrCat("no fitted step applies ", name));
  }
  fitted::FunctionTransformer transformer;
  transformer.set_function(function);
  ASSIGN_OR_RETURN(const Dataset before, ExpandIndicators(data));
  ASSIGN_OR_RETURN(Dataset after, ApplyStep(transformer, before));
  RETURN_IF_ERROR(TryParallelFor(before.schema.size(), [&](size_t i) {
    return CheckDomain(absl::AsciiStrToLower(name), before.schema[i], before.cells<double>(i),
                       after.cells<double>(i));
  }));
  return StepFit{{Share(std::move(transformer))}, std::move(after)};
}

}  // namespace tabserve
