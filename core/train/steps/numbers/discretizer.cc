#include "tabserve/train/steps/numbers/discretizer.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/quantiles.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/preparation.pb.h"

namespace tabserve {
namespace {

using Settings = spec::KBinsDiscretizer;

absl::Status CheckSettings(const Settings& settings, const Schema& input) {
  const auto& edges = settings.edges();
  if (!edges.empty() && (edges.size() < 3 ||
                         std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())) {
    return InputError("edges must be three or more ascending numbers, the outer two included: ",
                      "[0, 18, 65, 120] makes three bins.");
  }
  if (settings.encode() == Settings::ORDINAL) return absl::OkStatus();
  const double bins = edges.empty() ? settings.n_bins() : edges.size() - 1;
  return CheckFeatureLimit(bins * static_cast<double>(FeatureCount(input)));
}

// `parts` + 1 points, rounded as by NumPy's linspace: a value on an edge must get the same bin.
std::vector<double> EvenlySpaced(Extremes ends, int parts) {
  std::vector<double> points;
  const double step = (ends.max - ends.min) / parts;
  for (int i = 0; i < parts; ++i) points.push_back(i * step + ends.min);
  points.push_back(ends.max);
  return points;
}

// Without the outer two edges, and those that only rounding sets apart from the one before.
std::vector<double> DistinctInnerEdges(std::span<const double> edges) {
  const double least_width = 1e-8 * std::min(1.0, edges.back() - edges.front());
  std::vector<double> inner;
  for (size_t i = 1; i < edges.size(); ++i) {
    if (edges[i] - edges[i - 1] > least_width) inner.push_back(edges[i]);
  }
  if (!inner.empty()) inner.pop_back();
  return inner;
}

// For when ties put every quantile on an extreme: each such extreme gets a bin to itself.
std::vector<double> EdgesAroundTies(std::span<const double> cells,
                                    std::span<const double> quantiles) {
  const double min = quantiles.front();
  const double max = quantiles.back();
  if (min == max) return {};
  if (quantiles[1] == max) return {max};
  double above_min = max;
  for (const double cell : cells) above_min = cell > min ? std::min(above_min, cell) : above_min;
  if (above_min < max && quantiles[quantiles.size() - 2] == max) return {above_min, max};
  return {above_min};
}

std::vector<double> InnerEdges(const Settings& settings, std::span<const double> cells) {
  if (!settings.edges().empty()) return {settings.edges().begin() + 1, settings.edges().end() - 1};
  if (settings.strategy() == Settings::UNIFORM) {
    return DistinctInnerEdges(EvenlySpaced(ExtremesOf(cells), settings.n_bins()));
  }
  const std::vector<double> quantiles =
      Percentiles(cells, EvenlySpaced({0, 100}, settings.n_bins()),
                  settings.quantile_method() == Settings::LINEAR ? Between::kInterpolate
                                                                 : Between::kAverageSteps);
  const std::vector<double> edges = DistinctInnerEdges(quantiles);
  return edges.empty() ? EdgesAroundTies(cells, quantiles) : edges;
}

}  // namespace

absl::StatusOr<Schema> PreviewKBinsDiscretizer(const Settings& settings, const Schema& input,
                                               PreviewContext&) {
  RETURN_IF_ERROR(CheckSettings(settings, input));
  return input;
}

absl::StatusOr<StepFit> FitKBinsDiscretizer(const Settings& settings, const Dataset& data,
                                            const FitContext& context) {
  RETURN_IF_ERROR(CheckSettings(settings, data.schema));
  ASSIGN_OR_RETURN(const Dataset numbers, ExpandIndicators(data));
  std::vector<std::vector<double>> edges(numbers.schema.size());
  ParallelFor(edges.size(),
              [&](size_t i) { edges[i] = InnerEdges(settings, numbers.cells<double>(i)); });

  fitted::Discretizer discretizer;
  discretizer.set_one_hot(settings.encode() != Settings::ORDINAL);
  for (size_t i = 0; i < edges.size(); ++i) {
    discretizer.add_bins()->mutable_inner_edges()->Add(edges[i].begin(), edges[i].end());
    if (settings.edges().empty() && edges[i].size() + 1 < settings.n_bins()) {
      context.Note(absl::StrCat("so many values of ", Quote(numbers.schema[i].name),
                                " are equal that it has ", Counted(edges[i].size() + 1, "bin"),
                                ", not ", settings.n_bins(), "."));
    }
  }
  return StepFit{{Share(std::move(discretizer))}};
}

}  // namespace tabserve
