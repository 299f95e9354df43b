#include "tabserve/train/steps/numbers/scalers.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Whether rounding alone could account for the variance.
bool IsConstant(const Moments& moments) {
  const double noise = moments.count * moments.mean * kEpsilon;
  return moments.variance <= moments.count * kEpsilon * moments.variance + noise * noise;
}

bool IsConstant(const Extremes& extremes) {
  const double magnitude = std::max(std::abs(extremes.min), std::abs(extremes.max));
  return extremes.max - extremes.min <= 10 * kEpsilon * magnitude;
}

absl::Status TooExtremeError(const Dataset& data, size_t feature) {
  return InputError("the values of ", Quote(FeatureNames(data.schema)[feature]),
                    " are too extreme to scale. Take their logarithm first, or drop the column.");
}

absl::StatusOr<Extremes> WantedRange(const spec::MinMaxScaler& settings) {
  const auto& ends = settings.feature_range();
  if (ends.empty()) return Extremes{0, 1};
  if (ends.size() == 2 && ends[0] < ends[1]) return Extremes{ends[0], ends[1]};
  return InputError("feature_range must be two ascending numbers, such as [0, 1].");
}

}  // namespace

absl::StatusOr<StepFit> FitStandardScaler(const spec::StandardScaler& settings, const Dataset& data,
                                          const FitContext&) {
  fitted::StandardScaler scaler;
  for (const Moments& moments : FeatureMoments(data)) {
    if (!std::isfinite(moments.variance)) return TooExtremeError(data, scaler.mean_size());
    scaler.add_mean(settings.with_mean() ? moments.mean : 0);
    scaler.add_scale(settings.with_std() && !IsConstant(moments) ? std::sqrt(moments.variance) : 1);
  }
  return StepFit{{Share(std::move(scaler))}};
}

absl::StatusOr<Schema> PreviewMinMaxScaler(const spec::MinMaxScaler& settings, const Schema& input,
                                           PreviewContext&) {
  RETURN_IF_ERROR(WantedRange(settings).status());
  return input;
}

absl::StatusOr<StepFit> FitMinMaxScaler(const spec::MinMaxScaler& settings, const Dataset& data,
                                        const FitContext&) {
  ASSIGN_OR_RETURN(const Extremes wanted, WantedRange(settings));
  fitted::MinMaxScaler scaler;
  for (const Extremes& found : FeatureExtremes(data)) {
    const double range = IsConstant(found) ? 1 : found.max - found.min;
    const double scale = (wanted.max - wanted.min) / range;
    const double offset = wanted.min - found.min * scale;
    if (scale == 0 || !std::isfinite(offset)) return TooExtremeError(data, scaler.scale_size());
    scaler.add_scale(scale);
    scaler.add_offset(offset);
  }
  if (settings.clip()) {
    scaler.add_clip(wanted.min);
    scaler.add_clip(wanted.max);
  }
  return StepFit{{Share(std::move(scaler))}};
}

}  // namespace tabserve
