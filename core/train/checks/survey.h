// What each column says about the target, measured on a sample of the training rows.
//
// The measure needs no model and no bins: sort the rows by the column, and see how much less the
// targets of neighbouring rows differ than those of any two rows. That estimates the share of the
// target's variation that the best function of the column would explain.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tabserve/train/problem/problem.h"

namespace tabserve::checks {

// About `count` of `rows`, in their order. A rare class keeps up to 30 rows, whatever its share.
std::vector<RowIndex> SampleRows(const Problem& problem, std::span<const RowIndex> rows,
                                 size_t count, uint64_t seed);

// How alike the targets are within some pairs of rows.
struct Likeness {
  // 1 if they are equal, and about 0 if they are as unlike as in any pair.
  double share = 0;
  // How many of that many random pairs would differ. The error of `share` is about 1 over its root.
  double evidence = 0;
};

struct ColumnSurvey {
  // A position in the table.
  int column = 0;
  // Of the sampled cells, not counting gaps.
  size_t filled = 0;
  size_t distinct = 0;
  bool has_fractions = false;
  // Over all neighbours, over those with equal cells, and over the others.
  Likeness overall, within, across;

  // The share of the target that the column alone explains.
  double explained() const { return overall.share; }
};

class Survey {
 public:
  // Looks at all the problem's features. `problem` must outlive the survey.
  Survey(const Problem& problem, std::span<const RowIndex> rows, uint64_t seed);

  const Problem& problem() const { return problem_; }
  // The sample, in random order.
  std::span<const RowIndex> rows() const { return rows_; }
  // One for each of the problem's features.
  std::span<const ColumnSurvey> columns() const { return columns_; }
  const Table::Column& cells(const ColumnSurvey& column) const {
    return problem_.table.columns[column.column];
  }

  // The table's columns that only tell rows apart, ascending.
  std::span<const int> ids() const { return ids_; }

  // Each sampled row's key and its position in rows(), ascending.
  std::vector<std::pair<double, uint32_t>> SortedBy(const Table::Column& column) const;

 private:
  void ReadTargets();
  ColumnSurvey Measure(int position) const;

  const Problem& problem_;
  std::vector<RowIndex> rows_;
  std::vector<int> ids_;
  // Equal for sampled rows that are copies of each other.
  std::vector<uint64_t> hashes_;
  // Classes, or the ranks of a quantity, so that outliers do not decide.
  std::vector<double> targets_;
  // For two rows at random: the chance that their targets differ, and their mean distance.
  double chance_to_differ_ = 0;
  double usual_distance_ = 0;
  std::vector<ColumnSurvey> columns_;
};

}  // namespace tabserve::checks
