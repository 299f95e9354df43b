#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"

#include "tabserve/report/html/plot.h"
#include "tabserve/report/html/widgets.h"
#include "tabserve/report/training/cards.h"
#include "tabserve/train/checks/survey.h"
#include "tabserve/train/training/training.h"

namespace tabserve {
namespace {

using html::Card;
using html::Series;

double Residual(const ScoredRows& rows, size_t row) {
  return rows.facts.target[row] - rows.value(row);
}

// Positions in `rows`, the worst first.
std::vector<RowIndex> WorstRows(const ScoredRows& rows, std::vector<RowIndex> positions) {
  const size_t count = std::min<size_t>(positions.size(), 10);
  std::ranges::partial_sort(positions, positions.begin() + count, {}, [&](RowIndex row) {
    return std::pair(-std::abs(Residual(rows, row)), row);
  });
  positions.resize(count);
  return positions;
}

Card WorstRowsCard(const Problem& problem, const ScoredRows& rows,
                   std::span<const RowIndex> worst) {
  TextRows table = {{"row", "actual", "predicted", "residual"}};
  for (const RowIndex row : worst) {
    table.push_back({problem.NameRow(rows.facts.origin[row]), BriefNumber(rows.facts.target[row]),
                     BriefNumber(rows.value(row)), BriefNumber(Residual(rows, row))});
  }
  return {"Worst rows", "By their line in the file. Look here first for faults in the data.",
          html::TableOf(table)};
}

}  // namespace

std::vector<Card> RegressionCards(const Training& training) {
  constexpr size_t kMostDots = 2000;
  if (!training.holdout || training.problem.task.is_classification()) return {};
  const ScoredRows& rows = *training.holdout;
  std::vector<RowIndex> all(rows.rows());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<RowIndex> worst = WorstRows(rows, all);
  const std::vector<RowIndex> drawn =
      checks::SampleRows(training.problem, all, kMostDots, training.spec.seed());
  const auto plot = [&](const html::Axis& x, const html::Axis& y, auto point_of, Series guide) {
    std::vector<Series> series = {{"", Series::kDots}, {"worst rows", Series::kMarks}, guide};
    for (const RowIndex row : drawn) series[0].points.push_back(point_of(row));
    for (const RowIndex row : worst) series[1].points.push_back(point_of(row));
    return html::Plot(x, y, series);
  };
  const std::string sampled =
      drawn.size() < all.size()
          ? absl::StrFormat(" A sample of %d of the %d rows is drawn.", drawn.size(), all.size())
          : "";
  const auto [least, greatest] = std::ranges::minmax(rows.facts.target);
  const auto [lowest, highest] = std::ranges::minmax(rows.predictions.outputs);
  return {
      {"Predicted against actual", "A perfect model would lie on the diagonal." + sampled,
       plot({"actual " + training.spec.target()}, {"predicted"},
            [&](RowIndex row) { return Series::Point{rows.facts.target[row], rows.value(row)}; },
            {"perfect", Series::kGuide, {{least, least}, {greatest, greatest}}})},
      {"Residuals", "A bend or a funnel is a pattern that the model has missed." + sampled,
       plot({"predicted"}, {"actual − predicted"},
            [&](RowIndex row) { return Series::Point{rows.value(row), Residual(rows, row)}; },
            {"perfect", Series::kGuide, {{lowest, 0}, {highest, 0}}})},
      WorstRowsCard(training.problem, rows, worst)};
}

}  // namespace tabserve
