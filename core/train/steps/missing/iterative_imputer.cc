#include "tabserve/train/steps/missing/iterative_imputer.h"

#include <algorithm>
#include <limits>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/steps/missing/filled_matrix.h"
#include "tabserve/train/steps/missing/simple_imputer.h"

namespace tabserve {
namespace {

using Settings = spec::IterativeImputer;

// A round's time grows with the fourth power of this.
constexpr size_t kMostFeatures = 500;

Extremes LimitsOf(const Settings& settings) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return {settings.has_min_value() ? settings.min_value() : -kInfinity,
          settings.has_max_value() ? settings.max_value() : kInfinity};
}

absl::Status CheckSettings(const Settings& settings, const Schema& input) {
  if (const Extremes limits = LimitsOf(settings); limits.min >= limits.max) {
    return InputError("min_value must be below max_value.");
  }
  if (FeatureCount(input) <= kMostFeatures) return absl::OkStatus();
  return InputError("it takes at most ", kMostFeatures, " features, and ", FeatureCount(input),
                    " reach it. Give it a branch with fewer columns, or use simple_imputer.");
}

// The features that get a regression, in the order of the first round.
std::vector<int> FeaturesToRefill(const Settings& settings, const Dataset& data,
                                  const FilledMatrix& matrix) {
  std::vector<int> features;
  if (FeatureCount(data.schema) == 1) return features;
  int feature = 0;
  for (const Field& field : data.schema) {
    if (field.kind == FieldKind::kNumber && matrix.gaps(feature) < data.rows() &&
        (matrix.gaps(feature) > 0 || !settings.skip_complete())) {
      features.push_back(feature);
    }
    feature += field.width();
  }
  const Settings::Order order = settings.imputation_order();
  if (order == Settings::ASCENDING || order == Settings::DESCENDING) {
    std::ranges::stable_sort(features, {}, [&](int each) { return matrix.gaps(each); });
  }
  if (order == Settings::DESCENDING || order == Settings::ARABIC) std::ranges::reverse(features);
  return features;
}

double LargestMagnitude(const Dataset& data) {
  double largest = 0;
  for (const Extremes& of_one : FeatureExtremes(data)) {
    largest = std::max({largest, -of_one.min, of_one.max});
  }
  return largest;
}

absl::Status AddRegression(int feature, Extremes limits, FilledMatrix& matrix,
                           fitted::IterativeImputer& imputer) {
  const std::optional<LinearEstimate> estimate = matrix.Regress(feature);
  if (!estimate) return InputError("the values are too large to regress on. Scale them first.");
  matrix.Refill(feature, *estimate, limits);
  auto& regression = *imputer.add_regressions();
  regression.set_feature(feature);
  regression.set_intercept(estimate->intercept);
  regression.mutable_coefficients()->Add(estimate->coefficients.begin(),
                                         estimate->coefficients.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Schema> PreviewIterativeImputer(const Settings& settings, const Schema& input,
                                               PreviewContext&) {
  RETURN_IF_ERROR(CheckSettings(settings, input));
  return ImputedSchema(input, settings.add_indicator());
}

absl::StatusOr<StepFit> FitIterativeImputer(const Settings& settings, const Dataset& data,
                                            const FitContext& context) {
  RETURN_IF_ERROR(CheckSettings(settings, data.schema));
  ASSIGN_OR_RETURN(const Dataset numbers, ExpandIndicators(data));
  spec::SimpleImputer start;
  start.set_strategy(settings.initial_strategy());
  ASSIGN_OR_RETURN(const fitted::SimpleImputer initial, LearnFills(start, numbers, context));

  fitted::IterativeImputer imputer;
  *imputer.mutable_initial() = initial.fill_numbers();
  if (settings.has_min_value()) imputer.set_min_value(settings.min_value());
  if (settings.has_max_value()) imputer.set_max_value(settings.max_value());
  for (int field = 0; settings.add_indicator() && field < data.schema.size(); ++field) {
    if (data.schema[field].kind == FieldKind::kNumber && CountGaps(data.cells<double>(field)) > 0) {
      imputer.add_indicated_fields(field);
    }
  }

  FilledMatrix matrix(numbers, {imputer.initial().data(), numbers.schema.size()});
  std::vector<int> features = FeaturesToRefill(settings, data, matrix);
  const double tolerance = settings.tol() * LargestMagnitude(data);
  Random random(context.SeedFor(settings));
  for (int round = 1; round <= settings.max_iter(); ++round) {
    if (settings.imputation_order() == Settings::RANDOM) random.Shuffle(std::span(features));
    for (const int feature : features) {
      RETURN_IF_ERROR(AddRegression(feature, LimitsOf(settings), matrix, imputer));
    }
    const double change = matrix.TakeLargestChange();
    if (change < tolerance || change == 0) break;
    if (round == settings.max_iter()) {
      context.Warn(absl::StrCat("the estimates were still changing after ", Counted(round, "round"),
                                ". Raise max_iter to let them settle."));
    }
  }
  return StepFit{{Share(std::move(imputer))}};
}

}  // namespace tabserve
