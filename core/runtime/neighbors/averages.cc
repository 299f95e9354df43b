#include "tabserve/runtime/neighbors/averages.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/runtime/neighbors/search/neighbor_search.h"
#include "tabserve/runtime/steps/imputers.h"

namespace tabserve {
namespace {

constexpr size_t kMostNeighbors = 10'000;

struct Neighborhood {
  size_t size;
  bool weighs_by_distance;
  Metric metric;

  // Calls `add` with each neighbor's row and weight, and returns the total weight.
  template <typename Add>
  double Weigh(std::span<const Neighbor> nearest, Add add) const {
    double total = 0;
    for (const Neighbor& neighbor : nearest) {
      if (neighbor.row == Neighbor::kNone) break;
      double weight = 1;
      if (weighs_by_distance && neighbor.distance > 0) {
        if (nearest.front().distance == 0) break;
        weight /= metric == Metric::kManhattan ? neighbor.distance : std::sqrt(neighbor.distance);
      }
      add(neighbor.row, weight);
      total += weight;
    }
    return total;
  }

  // NaN if there are no neighbors.
  template <typename ValueOf>
  double Mean(std::span<const Neighbor> nearest, ValueOf value_of) const {
    double sum = 0;
    const double total =
        Weigh(nearest, [&](size_t row, double weight) { sum += weight * value_of(row); });
    return sum / total;
  }
};

absl::StatusOr<Neighborhood> ReadNeighborhood(const fitted::Neighborhood& message, Metric metric,
                                              const Points& points) {
  RETURN_IF_ERROR(
      CheckIndex("neighbor", message.size() - int64_t{1}, std::min(points.size(), kMostNeighbors)));
  return Neighborhood{static_cast<size_t>(message.size()), message.weighs_by_distance(), metric};
}

struct ImputerKernel {
  void operator()(const Block& block) const {
    const Points rows = Points::FromBlock(kinds, block);
    std::vector<uint32_t> gaps;
    std::vector<Neighbor> donors;
    for (size_t row = 0; row < rows.size(); ++row) {
      gaps.clear();
      for (uint32_t i = 0; i < means.size(); ++i) {
        const double number = block.output<double>(i)[row] = rows[row].numbers[i];
        if (IsMissing(number)) gaps.push_back(i);
      }
      if (gaps.empty()) continue;
      donors.assign(gaps.size() * neighborhood.size, {});
      tree.FindHaving(gaps, rows[row], donors);
      for (size_t i = 0; i < gaps.size(); ++i) {
        const double mean =
            neighborhood.Mean({&donors[i * neighborhood.size], neighborhood.size},
                              [&](size_t donor) { return points[donor].numbers[gaps[i]]; });
        block.output<double>(gaps[i])[row] = IsMissing(mean) ? means[gaps[i]] : mean;
      }
    }
  }

  std::vector<FieldKind> kinds;
  Neighborhood neighborhood;
  std::vector<double> means;
  KdTree tree;
  Points points;
};

struct ModelKernel {
  void operator()(const Block& block) const {
    const std::vector<Neighbor> found = search.Find(Points::FromBlock(kinds, block));
    const std::span<double> votes = block.Scratch<double>(class_count);
    const size_t first_class = class_count == 2 ? 1 : 0;
    for (size_t row = 0; row < block.rows(); ++row) {
      const std::span<const Neighbor> nearest(&found[row * neighborhood.size], neighborhood.size);
      if (class_count == 0) {
        block.output<double>(0)[row] =
            neighborhood.Mean(nearest, [&](size_t neighbor) { return targets[neighbor]; });
        continue;
      }
      std::ranges::fill(votes, 0);
      const double total = neighborhood.Weigh(nearest, [&](size_t neighbor, double weight) {
        votes[static_cast<size_t>(targets[neighbor])] += weight;
      });
      for (size_t label = first_class; label < class_count; ++label) {
        block.output<double>(label - first_class)[row] = votes[label] / total;
      }
    }
  }

  std::vector<FieldKind> kinds;
  Neighborhood neighborhood;
  size_t class_count;
  std::vector<double> targets;
  NeighborSearch search;
};

}  // namespace

absl::StatusOr<Schema> PlanKnnImputer(const fitted::KnnImputer& imputer, const Schema& input,
                                      Plan& plan) {
  constexpr Metric kMetric = Metric::kEuclideanWithGaps;
  ASSIGN_OR_RETURN(Points points, Points::FromMessage(imputer.rows(), input));
  ASSIGN_OR_RETURN(const Neighborhood neighborhood,
                   ReadNeighborhood(imputer.neighborhood(), kMetric, points));
  RETURN_IF_ERROR(CheckCount("means", imputer.means_size(), points.dimensions()));

  const std::vector<int> all_inputs = DerivedField("", FieldKind::kNumber, input).inputs;
  Schema filled;
  for (const Field& field : input) {
    if (field.kind != FieldKind::kNumber) continue;
    filled.push_back(field);
    filled.back().MarkComplete();
    filled.back().inputs = all_inputs;
  }
  // Rows without gaps cost next to nothing, but the server must allow for those with.
  const double nanoseconds_per_row = 0.05 * points.size() * input.size();
  ImputerKernel kernel = {KindsOf(input),
                          neighborhood,
                          {imputer.means().begin(), imputer.means().end()},
                          KdTree(points, kMetric, FeatureCount(input)),
                          std::move(points)};
  filled = plan.Add(input, std::move(filled), std::move(kernel), nanoseconds_per_row);

  Schema output = input;
  auto next = filled.begin();
  for (Field& field : output) {
    if (field.kind == FieldKind::kNumber) field = *next++;
  }
  RETURN_IF_ERROR(PlanMissingIndicators(imputer.indicated_fields(), input, plan, output));
  return output;
}

absl::StatusOr<Schema> PlanNeighborsModel(const fitted::NeighborsModel& model, const Schema& input,
                                          Plan& plan) {
  const Metric metric = model.is_manhattan() ? Metric::kManhattan : Metric::kEuclidean;
  ASSIGN_OR_RETURN(Points points, Points::FromMessage(model.rows(), input));
  ASSIGN_OR_RETURN(const Neighborhood neighborhood,
                   ReadNeighborhood(model.neighborhood(), metric, points));
  RETURN_IF_ERROR(CheckCount("targets", model.targets_size(), points.size()));
  RETURN_IF_ERROR(CheckIndex("class", model.class_count(), kMaxFeatures));
  const size_t classes = model.class_count();
  const auto is_class = [&](double target) { return target >= 0 && target < classes; };
  if (classes > 0 && !std::ranges::all_of(model.targets(), is_class)) {
    return InputError("it has a target that is not one of its classes");
  }
  ModelKernel kernel = {KindsOf(input),
                        neighborhood,
                        classes,
                        {model.targets().begin(), model.targets().end()},
                        NeighborSearch(std::move(points), metric, neighborhood.size)};
  const double nanoseconds_per_row = kernel.search.nanoseconds_per_query();
  Schema scores(classes > 2 ? classes : 1, DerivedField("score", FieldKind::kNumber, input));
  return plan.Add(input, std::move(scores), std::move(kernel), nanoseconds_per_row);
}

}  // namespace tabserve
