#include "tabserve/train/neighbors/resampling/resamplers.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tabserve/base/text.h"
#include "tabserve/train/neighbors/points.h"
#include "tabserve/train/neighbors/resampling/surroundings.h"
#include "tabserve/train/neighbors/resampling/synthesis.h"

namespace tabserve {
namespace {

using resampling::Blend;
using resampling::Direction;
using resampling::Quota;

// How many neighbors a new row may be blended with, and the setting that says so.
struct Reach {
  size_t neighbors;
  absl::string_view setting;
};

absl::Status CheckReach(Reach reach, std::span<const Quota> quotas, const Task& task) {
  for (size_t label = 0; label < quotas.size(); ++label) {
    const size_t rows = quotas[label].rows.size();
    if (quotas[label].wanted == rows || rows > reach.neighbors) continue;
    return InputError(reach.setting, " is ", reach.neighbors, ", but class ",
                      Quote(task.classes[label]), " has only ", Counted(rows, "row"),
                      " to fit on. ",
                      rows > 1 ? absl::StrCat("Set it to at most ", rows - 1, ", or use") : "Use",
                      " random_over_sampler.");
  }
  return absl::OkStatus();
}

// Positions among the class's rows, one for each row that it lacks.
std::vector<RowIndex> EvenStarts(const Quota& quota, Random& random) {
  std::vector<RowIndex> starts(quota.wanted - quota.rows.size());
  for (RowIndex& start : starts) start = random.Below(quota.rows.size());
  return starts;
}

// The same, in proportion to each row's neighbors of other classes. Empty if no row has any.
std::vector<RowIndex> BorderStarts(const Quota& quota, std::span<const int> strangers) {
  const double total = std::accumulate(strangers.begin(), strangers.end(), 0.0);
  const double lacking = quota.wanted - quota.rows.size();
  std::vector<RowIndex> starts;
  // Rounding the running sum, and not each share, makes the total exact.
  double sum = 0;
  for (RowIndex i = 0; i < strangers.size() && total > 0; ++i) {
    sum += strangers[i];
    starts.resize(std::llround(lacking * sum / total), i);
  }
  return starts;
}

using StartChooser = absl::FunctionRef<std::vector<RowIndex>(const Quota&, Random&)>;

template <typename Settings>
absl::StatusOr<Dataset> Interpolate(const Settings& settings, Reach reach,
                                    StartChooser choose_starts, const Dataset& data,
                                    const FitContext& context) {
  ASSIGN_OR_RETURN(const std::vector<Quota> quotas,
                   Quotas(settings.sampling_strategy(), Direction::kMore, data, context.task));
  RETURN_IF_ERROR(CheckReach(reach, quotas, context.task));
  Random random(context.SeedFor(settings));
  std::vector<Blend> blends;
  for (const Quota& quota : quotas) {
    const std::vector<RowIndex>& rows = quota.rows;
    if (quota.wanted == rows.size()) continue;
    const std::vector<RowIndex> neighbors = resampling::NearestOthers(
        PointsOf(data.TakeRows(rows)), resampling::FirstRows(rows.size()), reach.neighbors);
    blends.reserve(blends.size() + quota.wanted - rows.size());
    for (const RowIndex start : choose_starts(quota, random)) {
      const RowIndex end = neighbors[start * reach.neighbors + random.Below(reach.neighbors)];
      blends.push_back({rows[start], rows[end], random.Uniform()});
    }
  }
  return resampling::WithBlends(data, blends);
}

template <typename Settings>
absl::StatusOr<Dataset> Smote(const Settings& settings, const Dataset& data,
                              const FitContext& context) {
  return Interpolate(settings, {static_cast<size_t>(settings.k_neighbors()), "k_neighbors"},
                     EvenStarts, data, context);
}

// Fails if that would be the end of a class.
absl::StatusOr<StepFit> KeepOnly(std::span<const RowIndex> kept, const Dataset& data,
                                 const Task& task) {
  std::vector<bool> is_lost(task.class_count());
  for (size_t row = 0; row < data.rows(); ++row) is_lost[data.facts->class_of(row)] = true;
  for (const RowIndex row : kept) is_lost[data.facts->class_of(row)] = false;
  const auto lost = std::find(is_lost.begin(), is_lost.end(), true);
  if (lost == is_lost.end()) return StepFit{.rows = data.TakeRows(kept)};
  return InputError("the cleaning would drop every row of class ",
                    Quote(task.classes[lost - is_lost.begin()]),
                    ", since other classes lie so close. Use smote.");
}

}  // namespace

absl::StatusOr<StepFit> FitRandomUnderSampler(const spec::RandomUnderSampler& settings,
                                              const Dataset& data, const FitContext& context) {
  ASSIGN_OR_RETURN(std::vector<Quota> quotas,
                   Quotas(settings.sampling_strategy(), Direction::kFewer, data, context.task));
  Random random(context.SeedFor(settings));
  std::vector<uint8_t> is_kept(data.rows());
  for (auto& [rows, wanted] : quotas) {
    for (size_t i = 0; i < wanted; ++i) {
      std::swap(rows[i], rows[i + random.Below(rows.size() - i)]);
      is_kept[rows[i]] = 1;
    }
  }
  std::vector<RowIndex> kept = resampling::FirstRows(data.rows());
  std::erase_if(kept, [&](RowIndex row) { return is_kept[row] == 0; });
  return StepFit{.rows = data.TakeRows(kept)};
}

absl::StatusOr<StepFit> FitRandomOverSampler(const spec::RandomOverSampler& settings,
                                             const Dataset& data, const FitContext& context) {
  ASSIGN_OR_RETURN(const std::vector<Quota> quotas,
                   Quotas(settings.sampling_strategy(), Direction::kMore, data, context.task));
  Random random(context.SeedFor(settings));
  std::vector<RowIndex> copies;
  for (const Quota& quota : quotas) {
    for (const RowIndex start : EvenStarts(quota, random)) copies.push_back(quota.rows[start]);
  }
  return StepFit{.rows = resampling::WithCopies(data, copies)};
}

absl::StatusOr<StepFit> FitSmote(const spec::Smote& settings, const Dataset& data,
                                 const FitContext& context) {
  ASSIGN_OR_RETURN(Dataset rows, Smote(settings, data, context));
  return StepFit{.rows = std::move(rows)};
}

absl::StatusOr<StepFit> FitAdasyn(const spec::Adasyn& settings, const Dataset& data,
                                  const FitContext& context) {
  const Reach reach = {static_cast<size_t>(settings.n_neighbors()), "n_neighbors"};
  const Points points = PointsOf(data);
  const auto choose_starts = [&](const Quota& quota, Random& random) {
    std::vector<RowIndex> starts = BorderStarts(
        quota, resampling::CountStrangers(points, *data.facts, quota.rows, reach.neighbors));
    if (!starts.empty()) return starts;
    context.Note(absl::StrCat("No row of class ",
                              Quote(context.task.classes[data.facts->class_of(quota.rows[0])]),
                              " has a neighbor of another, so its new rows are spread evenly."));
    return EvenStarts(quota, random);
  };
  ASSIGN_OR_RETURN(Dataset rows, Interpolate(settings, reach, choose_starts, data, context));
  return StepFit{.rows = std::move(rows)};
}

absl::StatusOr<StepFit> FitSmoteEnn(const spec::SmoteEnn& settings, const Dataset& data,
                                    const FitContext& context) {
  ASSIGN_OR_RETURN(const Dataset rows, Smote(settings, data, context));
  return KeepOnly(resampling::RowsAmongTheirOwn(rows, settings.n_neighbors()), rows, context.task);
}

absl::StatusOr<StepFit> FitSmoteTomek(const spec::SmoteTomek& settings, const Dataset& data,
                                      const FitContext& context) {
  ASSIGN_OR_RETURN(const Dataset rows, Smote(settings, data, context));
  return KeepOnly(resampling::RowsOutsideLinks(rows), rows, context.task);
}

}  // namespace tabserve
