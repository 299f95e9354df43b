// Columns that nearly give the target away, alone or added up.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"
#include "tabserve/train/checks/rules.h"

namespace tabserve::checks {
namespace {

// Shares of the target's variance that a sum leaves unexplained.
constexpr double kNearly = 0.01;
constexpr double kExactly = 1e-8;

// A column's sampled cells, centred and scaled to length 1.
struct Direction {
  int column;
  // What the centred cells were divided by.
  double length;
  std::vector<double> cells;
};

double Dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// Empty if the cells do not vary. A gap adds nothing to a sum, so it counts as 0.
std::optional<Direction> DirectionOf(const Table& table, int column,
                                     std::span<const RowIndex> rows) {
  std::vector<double> cells;
  cells.reserve(rows.size());
  for (const RowIndex row : rows) {
    const double number = table.columns[column].numbers[row];
    cells.push_back(IsMissing(number) ? 0 : number);
  }
  if (std::ranges::count(cells, cells[0]) == cells.size()) return std::nullopt;
  const double mean = std::reduce(cells.begin(), cells.end()) / static_cast<double>(cells.size());
  for (double& cell : cells) cell -= mean;
  const double length = std::sqrt(Dot(cells, cells));
  if (!std::isnormal(length)) return std::nullopt;
  for (double& cell : cells) cell /= length;
  return Direction{column, length, std::move(cells)};
}

// Takes out of `cells` their part along `unit`, and returns its size.
double RemovePart(std::span<double> cells, std::span<const double> unit) {
  const double part = Dot(cells, unit);
  for (size_t i = 0; i < cells.size(); ++i) cells[i] -= part * unit[i];
  return part;
}

struct Fit {
  // Positions among the directions, and the weight of each.
  std::vector<size_t> chosen;
  std::vector<double> weights;
  double unexplained = 1;
};

// Least squares by orthogonal matching pursuit: each step takes in the direction that is closest
// to what remains of the target.
Fit Pursue(std::span<const Direction> directions, std::vector<size_t> candidates,
           std::vector<double> remainder, size_t most_terms) {
  Fit fit;
  // An orthonormal basis of the chosen directions, and each of these in that basis.
  std::vector<std::vector<double>> basis, coordinates;
  while (!candidates.empty() && basis.size() < most_terms && fit.unexplained > kExactly) {
    std::vector<double> closeness;
    for (const size_t i : candidates)
      closeness.push_back(std::abs(Dot(directions[i].cells, remainder)));
    const auto best =
        candidates.begin() + (std::ranges::max_element(closeness) - closeness.begin());
    const size_t taken = *best;
    candidates.erase(best);

    std::vector<double> unit = directions[taken].cells, parts;
    for (const std::vector<double>& earlier : basis) parts.push_back(RemovePart(unit, earlier));
    const double length = parts.emplace_back(std::sqrt(Dot(unit, unit)));
    // If the closest adds nothing new, then none does.
    if (length < 1e-7) break;
    for (double& cell : unit) cell /= length;
    fit.chosen.push_back(taken);
    fit.weights.push_back(RemovePart(remainder, unit));
    fit.unexplained = Dot(remainder, remainder);
    basis.push_back(std::move(unit));
    coordinates.push_back(std::move(parts));
  }
  for (size_t i = basis.size(); i-- > 0;) {
    fit.weights[i] /= coordinates[i][i];
    for (size_t j = 0; j < i; ++j) fit.weights[j] -= fit.weights[i] * coordinates[i][j];
  }
  return fit;
}

// The fewest directions that do about as well as a greedy choice of many.
Fit FitSparsely(std::span<const Direction> directions, const std::vector<double>& target) {
  constexpr size_t kMostProducts = 4'000'000;
  std::vector<size_t> all(directions.size());
  std::iota(all.begin(), all.end(), 0);
  const size_t steps = std::clamp<size_t>(kMostProducts / (all.size() * target.size()), 4, 24);
  Fit fit = Pursue(directions, all, target, std::min(steps, target.size() / 5));
  if (fit.unexplained > kNearly) return {};
  const double allowed = std::max(3 * fit.unexplained, kExactly);
  for (const size_t term : std::vector(fit.chosen.rbegin(), fit.chosen.rend())) {
    std::vector<size_t> others = fit.chosen;
    std::erase(others, term);
    Fit without = Pursue(directions, others, target, others.size());
    if (without.unexplained <= allowed) fit = std::move(without);
  }
  return fit;
}

// Sampled rows with no gap in those columns, unless that leaves too few.
std::vector<RowIndex> RowsToAddUp(const Survey& survey, std::span<const int> columns) {
  constexpr size_t kMostRows = 500;
  const size_t count = std::min(survey.rows().size(), kMostRows);
  std::vector<RowIndex> rows(survey.rows().begin(), survey.rows().end());
  for (const int column : columns) {
    const Table::Column& cells = survey.problem().table.columns[column];
    const auto is_gap = [&](RowIndex row) { return cells.IsMissingAt(row); };
    if (2 * (rows.size() - std::ranges::count_if(rows, is_gap)) >= count)
      std::erase_if(rows, is_gap);
  }
  rows.resize(std::min(rows.size(), count));
  return rows;
}

bool HasEqualWeights(const Sum& sum) {
  return std::ranges::all_of(sum.terms, [&](const Sum::Term& term) {
    return std::abs(std::abs(term.weight / sum.terms[0].weight) - 1) < 0.1;
  });
}

std::string Formula(const Table& table, const Sum& sum) {
  std::string formula;
  for (const auto [column, weight] : sum.terms) {
    const bool is_first = formula.empty();
    absl::StrAppend(&formula, weight < 0 ? (is_first ? "-" : " - ") : (is_first ? "" : " + "));
    if (std::abs(std::abs(weight) - 1) > 0.02)
      absl::StrAppendFormat(&formula, "%.3g × ", std::abs(weight));
    formula += Quote(table.columns[column].name);
  }
  return formula;
}

}  // namespace

Sum FindSum(const Training& training, const Survey& survey) {
  const Table& table = training.problem.table;
  const int target_column = FindColumn(table, training.spec.target(), "target").value();
  std::vector<int> columns;
  for (const int column : training.pipeline.inputs->columns) {
    if (!table.columns[column].is_coded()) columns.push_back(column);
  }
  if (table.columns[target_column].is_coded() || columns.size() < 2) return {};
  const std::vector<RowIndex> rows = RowsToAddUp(survey, columns);
  const std::optional<Direction> target = DirectionOf(table, target_column, rows);
  std::vector<Direction> directions;
  for (const int column : columns) {
    if (auto direction = DirectionOf(table, column, rows))
      directions.push_back(*std::move(direction));
  }
  if (!target || directions.size() < 2) return {};

  const Fit fit = FitSparsely(directions, target->cells);
  Sum sum{.explained = 1 - fit.unexplained};
  for (size_t i = 0; i < fit.chosen.size(); ++i) {
    const Direction& term = directions[fit.chosen[i]];
    sum.terms.push_back({term.column, fit.weights[i] * target->length / term.length});
  }
  std::ranges::sort(sum.terms, {}, &Sum::Term::column);
  // With uneven weights and some noise, it is only a target that suits a linear model.
  const bool is_simple = fit.unexplained <= kExactly || HasEqualWeights(sum);
  return sum.terms.size() >= 2 && is_simple ? sum : Sum();
}

Warning SumGivesTargetAway(const Training& training, const Sum& sum) {
  if (sum.terms.empty()) return std::nullopt;
  return absl::StrFormat(
      "Likely leak: the sum %s gives the target away, explaining %.1f%% of %s. If these columns "
      "are not known at the time of a prediction, list them under drop.",
      Formula(training.problem.table, sum), 100 * sum.explained, Quote(training.spec.target()));
}

Warning ColumnGivesTargetAway(const Training& training, const Survey& survey,
                              std::span<const int> passed_over) {
  constexpr double kLeastEvidence = 10;
  // Classes that one honest measurement nearly separates are common.
  const double limit = training.problem.task.is_classification() ? 0.9 : 0.85;
  std::vector<ColumnSurvey> found;
  for (const ColumnSurvey& column : survey.columns()) {
    if (column.explained() >= limit && column.overall.evidence >= kLeastEvidence &&
        IsTaken(training, column.column) && std::ranges::count(passed_over, column.column) == 0) {
      found.push_back(column);
    }
  }
  if (found.empty()) return std::nullopt;
  std::ranges::stable_sort(found, std::greater(), &ColumnSurvey::explained);
  std::vector<std::string> names;
  for (const ColumnSurvey& column : found) names.push_back(survey.cells(column).name);
  const bool is_one = names.size() == 1;
  return absl::StrFormat(
      "Possible leak: %s%s nearly gives the target away, explaining %s%.0f%% of %s on its own. If "
      "%s not known at the time of a prediction, list %s under drop.",
      is_one ? "" : "each of ", QuoteList(names), is_one ? "" : "at least ",
      100 * found.back().explained(), Quote(training.spec.target()), is_one ? "it is" : "they are",
      is_one ? "it" : "them");
}

}  // namespace tabserve::checks
