#include "tabserve/report/profile/profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/train/checks/survey.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/problem/categories.h"
#include "tabserve/train/problem/target.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/spec.pb.h"

namespace tabserve {
namespace {

// Whole numbers get bins that each hold equally many of them, or the bars would have a false beat.
void FillHistogram(std::span<const double> cells, Distribution& found) {
  constexpr double kBins = 20;
  const bool is_whole = std::ranges::all_of(cells, [](double x) { return x == std::trunc(x); });
  // Dividing first cannot overflow.
  const double width = found.max / kBins - found.min / kBins;
  found.bin_width = is_whole ? std::floor(width) + 1 : width > 0 ? width : 1;
  const auto bin_of = [&](double cell) {
    const double bin = (cell / 2 - found.min / 2) / found.bin_width * 2;
    return static_cast<size_t>(std::min(bin, kBins - 1));
  };
  found.histogram.resize(bin_of(found.max) + 1);
  for (const double cell : cells) ++found.histogram[bin_of(cell)];
}

// Between two neighbours, it interpolates.
double Quantile(std::span<const double> sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - std::floor(place));
}

void DescribeNumbers(std::span<const double> cells, ColumnProfile& profile) {
  std::vector<double> sorted(cells.begin(), cells.end());
  profile.missing = std::erase_if(sorted, [](double cell) { return IsMissing(cell); });
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  const Moments moments = MomentsOf(sorted);
  profile.distribution = {
      .mean = moments.mean,
      .deviation = std::sqrt(moments.variance * moments.count / (moments.count - 1)),
      .min = sorted.front(),
      .lower_quartile = Quantile(sorted, 0.25),
      .median = Quantile(sorted, 0.5),
      .upper_quartile = Quantile(sorted, 0.75),
      .max = sorted.back()};
  FillHistogram(sorted, *profile.distribution);
  profile.distinct = std::ranges::unique(sorted).begin() - sorted.begin();
}

template <typename Names>
std::vector<ValueCount> Commonest(const Names& names, std::span<const size_t> counts, size_t most) {
  std::vector<int> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  most = std::min(most, order.size());
  std::ranges::partial_sort(order, order.begin() + most, std::greater(),
                            [&](int value) { return std::pair(counts[value], -value); });
  std::vector<ValueCount> commonest;
  for (const int value : std::span(order).first(most))
    commonest.push_back({names[value], counts[value]});
  return commonest;
}

void DescribeCategories(const Table::Column& column, ColumnProfile& profile) {
  constexpr size_t kMostListed = 10;
  const std::vector<size_t> by_spelling = CountCodes(column);
  const CodedCategories merged = MergeSpellings(column, by_spelling, /*case_sensitive=*/false);
  std::vector<size_t> counts(merged.categories.values_size());
  for (size_t code = 0; code < by_spelling.size(); ++code) {
    if (by_spelling[code] > 0) counts[merged.codes[code]] += by_spelling[code];
  }
  profile.missing = std::ranges::count(column.codes, kMissingCode);
  profile.distinct = counts.size();
  profile.commonest = Commonest(merged.categories.values(), counts, kMostListed);
}

void DescribeColumns(const Table& table, TableProfile& profile) {
  profile.columns.resize(table.columns.size());
  ParallelFor(table.columns.size(), [&](size_t i) {
    const Table::Column& column = table.columns[i];
    ColumnProfile& found = profile.columns[i] = {column.name, column.type};
    column.is_coded() ? DescribeCategories(column, found) : DescribeNumbers(column.numbers, found);
  });
  std::vector<uint32_t> gaps(table.rows);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    for (size_t row = 0; profile.columns[i].missing > 0 && row < table.rows; ++row)
      gaps[row] += table.columns[i].IsMissingAt(row) ? 1 : 0;
  }
  for (const uint32_t count : gaps) ++profile.rows_by_missing[count];
}

// Reads the target as training would. One that training would refuse gets a note instead.
absl::Status DescribeTarget(const std::string& name, Problem& problem, TableProfile& profile) {
  ASSIGN_OR_RETURN(const size_t column, FindColumn(problem.table, name, "--target"));
  spec::Spec spec;
  spec.set_target(name);
  problem.is_case_sensitive.resize(problem.table.columns.size());
  Remarks remarks;
  if (const absl::Status status = ReadTarget(spec, problem, remarks); !status.ok()) {
    profile.notes.push_back(absl::StrCat("Training would be refused: ", status.message()));
    return absl::OkStatus();
  }
  std::vector<size_t> counts(problem.task.class_count());
  for (const RowIndex row : problem.usable_rows) {
    if (!counts.empty()) ++counts[problem.facts.class_of(row)];
  }
  profile.target = {column, Commonest(problem.task.classes, counts, counts.size())};
  return absl::OkStatus();
}

struct Variable {
  std::string name;
  std::span<const double> cells;
  bool is_target;
};

// The columns of numbers, and a target of two classes as 1 for the positive one.
std::vector<Variable> VariablesOf(Problem& problem, const TableProfile& profile) {
  std::vector<Variable> variables;
  for (size_t i = 0; i < profile.columns.size(); ++i) {
    const Table::Column& column = problem.table.columns[i];
    const bool is_target = profile.target && profile.target->column == i;
    if (column.type == ColumnType::kNumber) {
      variables.push_back({column.name, column.numbers, is_target});
    } else if (is_target && problem.task.is_binary()) {
      for (double& label : problem.facts.target)
        label = problem.task.positive_class == 1 ? label : 1 - label;
      variables.push_back({column.name, problem.facts.target, is_target});
    }
  }
  return variables;
}

std::vector<RowIndex> DrawRows(size_t rows, size_t count) {
  std::vector<RowIndex> all(rows);
  std::iota(all.begin(), all.end(), 0);
  return checks::SampleRows(Problem(), all, count, /*seed=*/0);
}

RankedColumn Rank(const Variable& variable, std::span<const RowIndex> rows) {
  std::vector<double> cells;
  for (const RowIndex row : rows) cells.push_back(variable.cells[row]);
  return RankedColumn::Of(std::move(cells));
}

double Strength(const Correlation& correlation) {
  return IsMissing(correlation.spearman) ? 0 : std::abs(correlation.spearman);
}

// Keeps those that go most closely with the target, or else the first.
void Narrow(std::vector<Variable>& variables, TableProfile& profile) {
  constexpr size_t kMostVariables = 150, kRows = 2000;
  if (variables.size() <= kMostVariables) return;
  std::vector<std::pair<double, size_t>> ranking(variables.size());
  for (size_t i = 0; i < ranking.size(); ++i) ranking[i].second = i;
  const auto target = std::ranges::find_if(variables, &Variable::is_target);
  if (target != variables.end()) {
    const std::vector<RowIndex> rows = DrawRows(profile.rows, kRows);
    const RankedColumn ranked = Rank(*target, rows);
    ParallelFor(variables.size(), [&](size_t i) {
      ranking[i].first = -Strength(Correlate(Rank(variables[i], rows), ranked));
    });
    std::ranges::sort(ranking);
  }
  profile.notes.push_back(absl::StrCat(
      "The correlations cover ", kMostVariables, " of the ", variables.size(), " numeric columns: ",
      target == variables.end() ? "the first ones."
                                : "those that go most closely with the target."));
  std::vector<Variable> kept;
  for (size_t i = 0; i < kMostVariables; ++i) kept.push_back(variables[ranking[i].second]);
  variables = std::move(kept);
}

Correlations CorrelateAll(std::span<const Variable> variables, size_t table_rows) {
  // About a second of work.
  constexpr size_t kMostRowPairs = 30'000'000, kMostRows = 500'000;
  const size_t count = variables.size();
  if (count < 2) return {};
  const std::vector<RowIndex> rows =
      DrawRows(table_rows, std::min(kMostRowPairs / (count * (count - 1) / 2), kMostRows));
  std::vector<RankedColumn> ranked(count);
  ParallelFor(count, [&](size_t i) { ranked[i] = Rank(variables[i], rows); });
  std::vector<Correlation> cells(count * count);
  ParallelFor(cells.size(), [&](size_t i) {
    const size_t a = i / count, b = i % count;
    const double self = ranked[a].level_count > 1 ? 1 : kMissingNumber;
    if (a == b) cells[i] = {self, self, self};
    if (a < b) cells[i] = cells[b * count + a] = Correlate(ranked[a], ranked[b]);
  });

  std::vector<double> likeness;
  std::ranges::transform(cells, std::back_inserter(likeness), Strength);
  const std::vector<size_t> order = ClusterOrder(likeness, count);
  Correlations correlations{.rows = rows.size()};
  for (const size_t a : order) {
    correlations.names.push_back(variables[a].name);
    for (const size_t b : order) correlations.cells.push_back(cells[a * count + b]);
  }
  return correlations;
}

}  // namespace

absl::StatusOr<TableProfile> ProfileTable(const std::string& path, const csv::Options& options,
                                          const std::string& target) {
  ASSIGN_OR_RETURN(csv::LoadedTable loaded, csv::ReadTable(path, options, {.checksum = false}));
  Problem problem{.table = std::move(loaded.table)};
  TableProfile profile{path, problem.table.rows, std::move(loaded.dialect)};
  if (!target.empty()) RETURN_IF_ERROR(DescribeTarget(target, problem, profile));
  DescribeColumns(problem.table, profile);

  std::vector<Variable> variables = VariablesOf(problem, profile);
  Narrow(variables, profile);
  profile.correlations = CorrelateAll(variables, profile.rows);
  if (const size_t used = profile.correlations.rows; used > 0 && used < profile.rows) {
    profile.notes.push_back(absl::StrCat("The correlations come from a random sample of ", used,
                                         " of the ", profile.rows, " rows."));
  }
  return profile;
}

}  // namespace tabserve
