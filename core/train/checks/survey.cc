#include "tabserve/train/checks/survey.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/random.h"
#include "tabserve/train/automatic/columns.h"
#include "tabserve/train/checks/row_hasher.h"
#include "tabserve/train/parallel.h"

namespace tabserve::checks {
namespace {

// Long tables get a larger sample, in which the rows of small entities can still meet.
size_t SampleSize(size_t rows, size_t columns) {
  constexpr size_t kCells = 400'000;
  return std::max(std::clamp<size_t>(kCells / columns, 200, 2000),
                  std::min<size_t>(rows / 50, 20'000));
}

std::vector<int> FindIds(const Problem& problem, std::span<const RowIndex> rows) {
  std::vector<int> ids = problem.features;
  ParallelFor(ids.size(), [&](size_t i) {
    if (JudgeColumn(problem.table.columns[ids[i]], rows) != ColumnUse::kId) ids[i] = -1;
  });
  std::erase(ids, -1);
  return ids;
}

}  // namespace

std::vector<RowIndex> SampleRows(const Problem& problem, std::span<const RowIndex> rows,
                                 size_t count, uint64_t seed) {
  if (rows.size() <= count) return {rows.begin(), rows.end()};
  const size_t strata = std::max(problem.task.class_count(), 1);
  const auto stratum_of = [&](RowIndex row) {
    return strata == 1 ? 0 : problem.facts.class_of(row);
  };
  std::vector<size_t> left(strata), wanted(strata);
  for (const RowIndex row : rows) ++left[stratum_of(row)];
  const size_t least = std::clamp<size_t>(count / (4 * strata), 1, 30);
  // Rounding the running total makes the shares add up to `count`.
  for (size_t i = 0, before = 0; i < strata; before += left[i++]) {
    const size_t share = (before + left[i]) * count / rows.size() - before * count / rows.size();
    wanted[i] = std::max(share, least);
  }

  Random random(seed);
  std::vector<RowIndex> sample;
  for (const RowIndex row : rows) {
    const int stratum = stratum_of(row);
    if (random.Below(left[stratum]--) >= wanted[stratum]) continue;
    --wanted[stratum];
    sample.push_back(row);
  }
  return sample;
}

Survey::Survey(const Problem& problem, std::span<const RowIndex> rows, uint64_t seed)
    : problem_(problem),
      rows_(SampleRows(problem, rows, SampleSize(rows.size(), problem.features.size()),
                       DeriveSeed(seed, "survey"))),
      ids_(FindIds(problem, rows)),
      columns_(problem.features.size()) {
  // Equal cells then stand in random order, not in the file's.
  Random(DeriveSeed(seed, "ties")).Shuffle(std::span(rows_));
  ReadTargets();
  hashes_ = RowHasher(problem, ids_).Hash(rows_);
  ParallelFor(columns_.size(), [&](size_t i) { columns_[i] = Measure(problem.features[i]); });
}

void Survey::ReadTargets() {
  for (const RowIndex row : rows_) targets_.push_back(problem_.facts.target[row]);
  std::vector<double> sorted = targets_;
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(rows_.size());
  const double pairs = std::max(count * (count - 1), 1.0);
  double squares = 0;
  for (double& target : targets_) {
    const auto equal = std::ranges::equal_range(sorted, target);
    const auto ties = static_cast<double>(equal.size());
    chance_to_differ_ += (count - ties) / pairs;
    // The mean rank of the equal targets, counted from the middle.
    target = static_cast<double>(equal.begin() - sorted.begin()) + (ties - count) / 2;
    squares += target * target;
  }
  usual_distance_ =
      problem_.task.is_classification() ? chance_to_differ_ : 2 * squares * count / pairs;
}

std::vector<std::pair<double, uint32_t>> Survey::SortedBy(const Table::Column& column) const {
  std::vector<std::pair<double, uint32_t>> sorted(rows_.size());
  for (uint32_t i = 0; i < rows_.size(); ++i) sorted[i] = {CellKey(column, rows_[i]), i};
  std::ranges::stable_sort(sorted, {}, &std::pair<double, uint32_t>::first);
  return sorted;
}

ColumnSurvey Survey::Measure(int position) const {
  const auto sorted = SortedBy(problem_.table.columns[position]);
  const bool has_classes = problem_.task.is_classification();
  ColumnSurvey survey{.column = position};
  for (size_t i = 0; i < sorted.size() && std::isfinite(sorted[i].first); ++i) {
    const double key = sorted[i].first;
    ++survey.filled;
    survey.distinct += i > 0 && key == sorted[i - 1].first ? 0 : 1;
    survey.has_fractions = survey.has_fractions || key != std::trunc(key);
  }
  // Copies of a row would make any column of many values seem to fix the target.
  constexpr size_t kManyValues = 20;
  const bool skips_copies = survey.distinct >= kManyValues;
  // Indexed by whether the two cells are equal.
  double distances[2] = {};
  size_t pairs[2] = {};
  for (size_t i = 1; i < sorted.size(); ++i) {
    const auto [key, row] = sorted[i];
    const auto [previous_key, previous_row] = sorted[i - 1];
    if (skips_copies && hashes_[row] == hashes_[previous_row]) continue;
    const double step = targets_[row] - targets_[previous_row];
    distances[key == previous_key] += has_classes ? static_cast<double>(step != 0) : step * step;
    ++pairs[key == previous_key];
  }
  const auto likeness = [&](double distance, size_t count) {
    const double usual = usual_distance_ * static_cast<double>(count);
    return Likeness{usual > 0 ? 1 - distance / usual : 0,
                    chance_to_differ_ * static_cast<double>(count)};
  };
  survey.overall = likeness(distances[0] + distances[1], pairs[0] + pairs[1]);
  survey.across = likeness(distances[0], pairs[0]);
  survey.within = likeness(distances[1], pairs[1]);
  return survey;
}

}  // namespace tabserve::checks
