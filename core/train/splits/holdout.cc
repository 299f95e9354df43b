#include "tabserve/train/splits/holdout.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/splits/draw.h"
#include "tabserve/v1/spec.pb.h"

namespace tabserve {
namespace {

absl::StatusOr<Strata> StrataFor(const spec::Holdout& holdout, const Problem& problem,
                                 const RowFacts& facts) {
  if (!holdout.has_stratify_by()) {
    return problem.task.is_classification() ? Strata::ByClass(facts) : Strata::Single(facts.rows());
  }
  if (!facts.order.empty())
    return InputError("stratify_by cannot go with order_by, which tests the latest rows.");
  ASSIGN_OR_RETURN(const int position,
                   FindColumn(problem.table, holdout.stratify_by(), "stratify_by"));
  const Table::Column& column = problem.table.columns[position];
  const std::vector<int32_t> ranks = RankCells(column);
  // A number with many values is cut into this many runs of neighbouring values.
  constexpr int64_t kBands = 20;
  const int64_t values = std::ranges::max(ranks) + 1;
  const int64_t bands = column.is_coded() ? values : std::min(values, kBands);
  std::vector<int32_t> labels;
  for (const RowIndex row : facts.origin)
    labels.push_back(static_cast<int32_t>(ranks[row] * bands / values));
  return Strata::ByLabel(labels);
}

absl::StatusOr<Split> SplitByFile(const Problem& problem, Remarks& remarks) {
  const std::vector<RowIndex>& rows = problem.usable_rows;
  const auto boundary = std::ranges::lower_bound(rows, problem.data_file_rows);
  const Split split = {{rows.begin(), boundary}, {boundary, rows.end()}};
  if (split.train.empty() || split.test.empty())
    return InputError("one of the two files has no row with a target.");
  const RowFacts train = problem.facts.Take(split.train);
  const RowFacts test = problem.facts.Take(split.test);
  const absl::flat_hash_set<int32_t> trained(train.groups.begin(), train.groups.end());
  if (std::ranges::any_of(test.groups, [&](int32_t group) { return trained.contains(group); })) {
    remarks.warnings.emplace_back(
        "The holdout's file shares groups with the data, so its scores may flatter.");
  }
  if (!test.order.empty() && std::ranges::min(test.order) < std::ranges::max(train.order)) {
    remarks.warnings.emplace_back(
        "The holdout's file has rows earlier than the data's latest, so its scores may flatter.");
  }
  return split;
}

absl::StatusOr<Split> SplitByShare(const spec::Spec& spec, const Problem& problem,
                                   Remarks& remarks) {
  const spec::Holdout& holdout = spec.holdout();
  const RowFacts facts = problem.facts.Take(problem.usable_rows);
  ASSIGN_OR_RETURN(const Strata strata, StrataFor(holdout, problem, facts));
  const size_t test = ShareOf(holdout.fraction(), facts.rows());
  const size_t gap =
      facts.order.empty() ? 0 : std::min<size_t>(spec.cv().gap(), facts.rows() - test);
  const Split split = DrawSplit(facts, strata, {facts.rows() - test - gap, test},
                                DeriveSeed(spec.seed(), "holdout"));
  if (test == facts.rows() || split.train.empty() || split.test.empty()) {
    return InputError("a fraction of ", FormatNumber(holdout.fraction()), " of ",
                      Counted(facts.rows(), "row"),
                      " leaves one side empty, once groups, times and strata are kept together. "
                      "Add more of them, or set holdout.fraction to 0.");
  }
  if (const size_t unused = facts.rows() - split.train.size() - split.test.size(); unused > 0) {
    remarks.notes.push_back(
        absl::StrCat("Left out ", Counted(unused, "row"),
                     " at the holdout's cut in time, for cv.gap or to keep a group on one side."));
  }
  return split.Of(problem.usable_rows);
}

}  // namespace

absl::StatusOr<Split> MakeHoldout(const spec::Spec& spec, const Problem& problem,
                                  Remarks& remarks) {
  const spec::Holdout& holdout = spec.holdout();
  if (holdout.has_path()) return Within("holdout", SplitByFile(problem, remarks));
  if (holdout.fraction() == 0) return Split{.train = problem.usable_rows};
  return Within("holdout", SplitByShare(spec, problem, remarks));
}

}  // namespace tabserve
