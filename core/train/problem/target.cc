#include "tabserve/train/problem/target.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/learner/class_weights.h"
#include "tabserve/train/problem/categories.h"
#include "tabserve/v1/spec.pb.h"

namespace tabserve {
namespace {

constexpr size_t kMaxClasses = 1000;

// Two values, or a few whole numbers that each come up again.
bool LooksLikeClasses(std::span<const double> numbers) {
  constexpr size_t kMostClasses = 10;
  std::set<double> values;
  for (const double number : numbers) {
    if (!IsMissing(number)) values.insert(number);
    if (values.size() > kMostClasses) return false;
  }
  const auto is_whole = [](double value) { return value == std::trunc(value); };
  return values.size() <= 2 ||
         (std::ranges::all_of(values, is_whole) && numbers.size() >= 3 * values.size());
}

void ReadClasses(const Table::Column& column, bool case_sensitive, Problem& problem,
                 Remarks& remarks) {
  std::vector<std::string>& classes = problem.task.classes;
  std::vector<double>& target = problem.facts.target;
  if (!column.is_coded()) {
    for (const double value : DistinctNumbers(column.numbers))
      classes.push_back(FormatNumber(value));
    for (const int32_t rank : RankCells(column))
      target.push_back(rank < classes.size() ? rank : kMissingNumber);
    return;
  }
  const CodedCategories merged = MergeSpellings(column, CountCodes(column), case_sensitive);
  classes.assign(merged.categories.values().begin(), merged.categories.values().end());
  for (const Code code : column.codes)
    target.push_back(IsMissing(code) ? kMissingNumber : merged.codes[code]);
  if (!merged.merges.empty()) {
    remarks.notes.push_back(
        absl::StrCat("The target reads ", absl::StrJoin(merged.merges, ", "), "."));
  }
}

absl::Status CheckClassCount(const std::string& name, const Problem& problem) {
  const std::vector<std::string>& classes = problem.task.classes;
  if (classes.size() == 1) {
    return InputError("the target ", Quote(name), " is ", Quote(classes[0]),
                      " in every row, so there is nothing to learn.");
  }
  if (classes.size() <= kMaxClasses) return absl::OkStatus();
  return InputError("the target ", Quote(name), " has ", classes.size(),
                    " classes, and the limit is ", kMaxClasses,
                    ". If it is a quantity, set task: regression.");
}

absl::Status ChoosePositiveClass(const spec::Spec& spec, Problem& problem, Remarks& remarks) {
  Task& task = problem.task;
  if (spec.has_positive_class()) {
    if (!task.is_binary())
      return InputError("positive_class needs a target with two classes. Remove it.");
    ASSIGN_OR_RETURN(task.positive_class,
                     Within("positive_class", FindClass(task, spec.positive_class())));
    return absl::OkStatus();
  }
  if (!task.is_binary()) return absl::OkStatus();
  const std::string words[] = {FoldCase(task.classes[0]), FoldCase(task.classes[1])};
  constexpr absl::string_view kPairs[][2] = {
      {"0", "1"}, {"-1", "1"}, {"false", "true"}, {"no", "yes"}};
  const auto* pair = std::ranges::find_if(
      kPairs, [&](const auto& candidate) { return std::ranges::is_permutation(candidate, words); });
  const bool is_pair = pair != std::end(kPairs);
  if (is_pair) {
    task.positive_class = words[1] == (*pair)[1] ? 1 : 0;
  } else {
    const auto rows_of = [&](double label) {
      return std::ranges::count(problem.facts.target, label);
    };
    task.positive_class = rows_of(1) <= rows_of(0) ? 1 : 0;
  }
  remarks.notes.push_back(
      absl::StrCat("The positive class is ", Quote(task.classes[task.positive_class]),
                   is_pair ? "" : ", the rarer one", ". Set positive_class to change it."));
  return absl::OkStatus();
}

absl::Status CheckTransformDomain(const spec::Spec& spec, const Problem& problem) {
  if (spec.target_transform() == spec::Spec::NONE) return absl::OkStatus();
  if (problem.task.is_classification()) {
    return InputError("target_transform is for regression. Remove it, or set task: regression.");
  }
  const bool is_log = spec.target_transform() == spec::Spec::LOG;
  for (const RowIndex row : problem.usable_rows) {
    const double value = problem.facts.target[row];
    if (value > (is_log ? 0 : -1)) continue;
    return InputError("target_transform: ", is_log ? "log" : "log1p", " is undefined for ",
                      FormatNumber(value), ", the target on ", problem.NameRow(row), ". ",
                      value > -1 ? "Use log1p." : "Remove the transform.");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadTarget(const spec::Spec& spec, Problem& problem, Remarks& remarks) {
  ASSIGN_OR_RETURN(const int position, FindColumn(problem.table, spec.target(), "target"));
  const Table::Column& column = problem.table.columns[position];
  if (column.type == ColumnType::kDatetime) {
    return InputError("the target ", Quote(column.name),
                      " holds dates. Predict a number or a class.");
  }
  const bool is_classification = spec.has_task()
                                     ? spec.task() == spec::Spec::CLASSIFICATION
                                     : column.is_coded() || LooksLikeClasses(column.numbers);
  if (is_classification) {
    ReadClasses(column, problem.is_case_sensitive[position], problem, remarks);
  } else if (column.is_coded()) {
    return InputError("regression needs numbers, but types makes ", Quote(column.name), " a ",
                      ColumnTypeName(column.type), ".");
  } else {
    problem.facts.target.assign(column.numbers.begin(), column.numbers.end());
  }

  for (RowIndex row = 0; row < problem.table.rows; ++row) {
    if (!IsMissing(problem.facts.target[row])) problem.usable_rows.push_back(row);
  }
  if (problem.usable_rows.empty())
    return InputError("the target ", Quote(column.name), " is empty in every row.");
  if (const size_t unlabelled = problem.table.rows - problem.usable_rows.size(); unlabelled > 0) {
    remarks.notes.push_back(
        absl::StrCat("Left out ", Counted(unlabelled, "row"), " with no target."));
  }
  if (!spec.has_task()) {
    remarks.notes.push_back(absl::StrCat("The task is ",
                                         is_classification ? "classification" : "regression",
                                         ", judging by the target. Set task to change it."));
  }
  RETURN_IF_ERROR(CheckClassCount(column.name, problem));
  RETURN_IF_ERROR(CheckTransformDomain(spec, problem));
  return ChoosePositiveClass(spec, problem, remarks);
}

}  // namespace tabserve
