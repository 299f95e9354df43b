#include "tabserve/train/training/remarks.h"

#include <algorithm>

#include "tabserve/base/text.h"

namespace tabserve {

void RemarkOnSearch(Training& training) {
  const SearchResult& searched = training.searched;
  const auto fails = [](const Trial& trial) { return !trial.failure().ok(); };
  if (const size_t failed = std::ranges::count_if(searched.trials, fails); failed > 0) {
    const Trial& first = *std::ranges::find_if(searched.trials, fails);
    training.remarks.warnings.push_back(
        absl::StrCat(failed, " of ", searched.trials.size(),
                     " candidates failed and could not win. The first, with ",
                     ParamsText(first.params), ": ", first.failure().message()));
  }
  if (searched.skipped > 0) {
    training.remarks.notes.push_back(
        absl::StrCat("The time budget left ", Counted(searched.skipped, "candidate"), " untried."));
  }
}

void RemarkOnRefusedRows(Training& training) {
  const size_t in_folds = training.searched.winner().refused_rows();
  if (std::ranges::any_of(training.searched.trials, [&](const Trial& trial) {
        return trial.failure().ok() && trial.refused_rows() < in_folds;
      })) {
    training.remarks.warnings.emplace_back(
        "The winner refuses rows that other candidates were scored on, so it may have won only by "
        "answering easier rows.");
  }
  const size_t in_holdout = training.holdout ? training.holdout->refused : 0;
  if (in_folds + in_holdout == 0) return;
  training.remarks.warnings.push_back(
      absl::StrCat("The scores leave out ", Counted(in_holdout, "holdout row"), " and ",
                   Counted(in_folds, "validation row"),
                   " that the pipeline refuses, for a missing value or an unknown category. The "
                   "server refuses such rows too."));
}

void RemarkOnColumns(Training& training) {
  const Problem& problem = training.problem;
  const std::vector<int>& taken = training.pipeline.inputs->columns;
  std::vector<std::string> untaken, empty;
  for (const int position : problem.features) {
    const Table::Column& column = problem.table.columns[position];
    if (!std::ranges::binary_search(taken, position)) {
      if (std::ranges::count(problem.task.reserved_columns, column.name) == 0)
        untaken.push_back(column.name);
    } else if (std::ranges::all_of(training.rows.train,
                                   [&](RowIndex row) { return column.IsMissingAt(row); })) {
      empty.push_back(column.name);
    }
  }
  std::vector<std::string>& notes = training.remarks.notes;
  if (!untaken.empty())
    notes.push_back(absl::StrCat("No step takes ", QuoteList(untaken, 30),
                                 ", so callers need not send ",
                                 untaken.size() == 1 ? "it." : "them."));
  if (!empty.empty())
    notes.push_back(
        absl::StrCat("Unused, being empty in every training row: ", QuoteList(empty, 30), "."));
}

}  // namespace tabserve
