#include "tabserve/train/neighbors/averages.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/neighbors/points.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/missing/simple_imputer.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/neighbors.pb.h"

namespace tabserve {
namespace {

void SetNeighborhood(size_t size, spec::NeighborWeights weights, fitted::Neighborhood& out) {
  out.set_size(size);
  out.set_weighs_by_distance(weights == spec::DISTANCE);
}

absl::StatusOr<ModelFit> FitOne(const spec::KNeighbors& settings, const Dataset& data,
                                const Task& task) {
  if (settings.n_neighbors() > data.rows()) {
    return InputError("n_neighbors is ", settings.n_neighbors(), ", but it has only ",
                      Counted(data.rows(), "row"), " to fit on. Lower n_neighbors.");
  }
  fitted::NeighborsModel model;
  RETURN_IF_ERROR(StoreRows(data, *model.mutable_rows()));
  SetNeighborhood(settings.n_neighbors(), settings.weights(), *model.mutable_neighborhood());
  model.mutable_targets()->Reserve(data.rows());
  std::ranges::copy(data.facts->target, model.mutable_targets()->AddNAlreadyReserved(data.rows()));
  model.set_class_count(task.class_count());
  model.set_is_manhattan(settings.metric() == spec::KNeighbors::MANHATTAN ||
                         (settings.metric() == spec::KNeighbors::MINKOWSKI && settings.p() == 1));
  return ModelFit{Share(std::move(model)), task.is_classification() ? fitted::Output::PROBABILITIES
                                                                    : fitted::Output::IDENTITY};
}

}  // namespace

absl::StatusOr<Schema> PreviewKnnImputer(const spec::KnnImputer& settings, const Schema& input,
                                         PreviewContext&) {
  return ImputedSchema(input, settings.add_indicator());
}

absl::StatusOr<StepFit> FitKnnImputer(const spec::KnnImputer& settings, const Dataset& data,
                                      const FitContext& context) {
  fitted::KnnImputer imputer;
  for (size_t i = 0; i < data.schema.size(); ++i) {
    const Field& field = data.schema[i];
    if (field.kind != FieldKind::kNumber) continue;
    const double mean = MeanOf(data.cells<double>(i));
    if (!std::isfinite(mean)) {
      return InputError("the values of ", Quote(field.name), " are too large to average.");
    }
    imputer.add_means(mean);
    const size_t gaps = CountGaps(data.cells<double>(i));
    if (settings.add_indicator() && gaps > 0) imputer.add_indicated_fields(i);
    if (gaps == data.rows()) {
      context.Note(Quote(field.name) + " is empty in every training row, so it is unused.");
    }
  }
  RETURN_IF_ERROR(StoreRows(data, *imputer.mutable_rows()));
  SetNeighborhood(std::min<size_t>(settings.n_neighbors(), data.rows()), settings.weights(),
                  *imputer.mutable_neighborhood());
  return StepFit{{Share(std::move(imputer))}};
}

void FitKNeighbors(std::span<const spec::KNeighbors* const> family, const Dataset& data,
                   const FitContext& context, ModelSink sink) {
  ParallelFor(family.size(), [&](size_t i) { sink(i, FitOne(*family[i], data, context.task)); });
}

}  // namespace tabserve
