#include "tabserve/runtime/steps/scalers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/runtime/steps/fields.h"

namespace tabserve {
namespace {

absl::Status CheckPerFeature(absl::string_view what, absl::Span<const double> values,
                             const Schema& input) {
  RETURN_IF_ERROR(CheckCount(what, values.size(), FeatureCount(input)));
  if (std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) {
    return absl::OkStatus();
  }
  return InputError("one of its ", what, " is not finite");
}

// What the 0 and the 1 of an indicator become.
using Levels = std::array<double, 2>;
constexpr Levels kUnscaled = {0, 1};

void PlanScaledGroup(const Field& group, std::span<const Levels> levels, Plan& plan,
                     Schema& output) {
  if (std::ranges::count(levels, kUnscaled) == levels.size()) {
    output.push_back(group);
    return;
  }
  std::vector<std::string> names = FeatureNames({group});
  for (Code position = 0; position < levels.size(); ++position) {
    Field feature = AsNumber(group);
    feature.name = std::move(names[position]);
    output.push_back(plan.Map<Code, double>(
        group, std::move(feature),
        [position, off = levels[position][0], on = levels[position][1]](Code code) {
          return code == position ? on : off;
        }));
  }
}

// `function_of(feature)` gives the function that scales cells of that feature.
template <typename FunctionOf>
absl::StatusOr<Schema> PlanScaling(const Schema& input, Plan& plan, FunctionOf function_of) {
  Schema output;
  int feature = 0;
  for (const Field& field : input) {
    if (field.kind != FieldKind::kIndicators) {
      RETURN_IF_ERROR(CheckKind(field, FieldKind::kNumber));
      output.push_back(plan.AddOne(field, field, NumberKernel(function_of(feature++))));
      continue;
    }
    std::vector<Levels> levels(field.width());
    for (Levels& pair : levels)
      std::ranges::transform(kUnscaled, pair.begin(), function_of(feature++));
    PlanScaledGroup(field, levels, plan, output);
  }
  return output;
}

}  // namespace

absl::StatusOr<Schema> PlanStandardScaler(const fitted::StandardScaler& scaler, const Schema& input,
                                          Plan& plan) {
  RETURN_IF_ERROR(CheckPerFeature("means", scaler.mean(), input));
  RETURN_IF_ERROR(CheckPerFeature("scales", scaler.scale(), input));
  return PlanScaling(input, plan, [&](int feature) {
    // Multiplying by the reciprocal would round differently from scikit-learn.
    return [mean = scaler.mean(feature), scale = scaler.scale(feature)](double x) {
      return (x - mean) / scale;
    };
  });
}

absl::StatusOr<Schema> PlanMinMaxScaler(const fitted::MinMaxScaler& scaler, const Schema& input,
                                        Plan& plan) {
  RETURN_IF_ERROR(CheckPerFeature("scales", scaler.scale(), input));
  RETURN_IF_ERROR(CheckPerFeature("offsets", scaler.offset(), input));
  const auto unclipped = [&](int feature) {
    return [scale = scaler.scale(feature), offset = scaler.offset(feature)](double x) {
      return x * scale + offset;
    };
  };
  if (scaler.clip().empty()) return PlanScaling(input, plan, unclipped);
  RETURN_IF_ERROR(CheckCount("limits", scaler.clip_size(), 2));
  return PlanScaling(input, plan, [&](int feature) {
    return [scale = unclipped(feature), low = scaler.clip(0), high = scaler.clip(1)](double x) {
      // With the value first, min and max both keep a NaN.
      return std::min(std::max(scale(x), low), high);
    };
  });
}

}  // namespace tabserve
