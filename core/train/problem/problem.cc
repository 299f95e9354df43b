#include "tabserve/train/problem/problem.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/csv/reader.h"
#include "tabserve/runtime/contract/contract.h"
#include "tabserve/train/problem/append_file.h"
#include "tabserve/train/problem/categories.h"
#include "tabserve/train/problem/target.h"
#include "tabserve/train/spec/load.h"

namespace tabserve {
namespace {

bool HasRole(const spec::Spec& spec, const std::string& column) {
  return column == spec.target() || column == spec.group_by() || column == spec.order_by() ||
         column == spec.weight() || column == spec.holdout().stratify_by();
}

// Steps that take columns apart say what those must be.
void HintAtSources(const spec::Step& step, csv::TypeHints& hints) {
  if (step.has_regex_extract())
    hints.types.emplace(step.regex_extract().column(), ColumnType::kText);
  for (const std::string& name : step.datetime_parts().column())
    hints.types.emplace(name, ColumnType::kDatetime);
  for (const spec::Step& inner : step.pipeline().steps()) HintAtSources(inner, hints);
  for (const spec::Branch& branch : step.column_transformer().branches()) {
    for (const spec::Step& inner : branch.steps()) HintAtSources(inner, hints);
  }
}

csv::TypeHints HintsFor(const spec::Spec& spec, const Contract* pinned) {
  csv::TypeHints hints;
  for (const spec::ColumnTypeEntry& entry : spec.types()) {
    hints.types[entry.key()] =
        static_cast<ColumnType>(entry.value() - spec::ColumnTypeEntry::NUMBER);
  }
  if (pinned != nullptr) {
    for (const Contract::Column& column : pinned->columns()) hints.types[column.name] = column.type;
  }
  if (spec.task() == spec::Spec::REGRESSION)
    hints.types.emplace(spec.target(), ColumnType::kNumber);
  for (const spec::Step& step : spec.pipeline()) HintAtSources(step, hints);
  if (spec.has_weight()) hints.types.emplace(spec.weight(), ColumnType::kNumber);
  for (const std::string& name : spec.drop()) {
    if (!HasRole(spec, name)) hints.skipped.push_back(name);
  }
  return hints;
}

// The column that the spec's `key` names, which must have a value in every usable row.
absl::StatusOr<const Table::Column*> CompleteColumn(const Problem& problem, const std::string& name,
                                                    absl::string_view key) {
  ASSIGN_OR_RETURN(const int position, FindColumn(problem.table, name, key));
  const Table::Column& column = problem.table.columns[position];
  for (const RowIndex row : problem.usable_rows) {
    if (!column.IsMissingAt(row)) continue;
    return InputError(key, ": ", Quote(name), " has no value on ", problem.NameRow(row),
                      ". Every row needs one: fill it in or remove the row.");
  }
  return &column;
}

absl::Status ReadWeights(const std::string& name, Problem& problem) {
  ASSIGN_OR_RETURN(const Table::Column* column, CompleteColumn(problem, name, "weight"));
  if (column->type != ColumnType::kNumber)
    return InputError("weight: ", Quote(name), " is not numbers.");
  double total = 0;
  for (const RowIndex row : problem.usable_rows) {
    total += column->numbers[row];
    if (column->numbers[row] >= 0) continue;
    return InputError("weight: ", Quote(name), " is ", FormatNumber(column->numbers[row]), " on ",
                      problem.NameRow(row), ". A weight cannot be negative.");
  }
  if (total == 0) return InputError("weight: ", Quote(name), " is 0 in every row.");
  problem.facts.weights.assign(column->numbers.begin(), column->numbers.end());
  return absl::OkStatus();
}

void TakeFileOrderAsTime(Problem& problem, Remarks& remarks) {
  problem.facts.order.assign(problem.facts.origin.begin(), problem.facts.origin.end());
  remarks.notes.emplace_back("With no order_by, the file's rows are taken to be in order of time.");
  for (const Table::Column& column : problem.table.columns) {
    if (column.type != ColumnType::kDatetime || std::ranges::is_sorted(column.numbers)) continue;
    remarks.warnings.push_back(absl::StrCat("The rows are not in the order of ", Quote(column.name),
                                            ", so the splits may train on the future. If that "
                                            "column is their time, name it in order_by."));
  }
}

absl::Status ReadRoles(const spec::Spec& spec, Problem& problem, Remarks& remarks) {
  RowFacts& facts = problem.facts;
  std::vector<std::string>& reserved = problem.task.reserved_columns;
  if (spec.has_weight()) {
    RETURN_IF_ERROR(ReadWeights(spec.weight(), problem));
    reserved.push_back(spec.weight());
  }
  if (spec.has_group_by()) {
    ASSIGN_OR_RETURN(const Table::Column* column,
                     CompleteColumn(problem, spec.group_by(), "group_by"));
    facts.groups = RankCells(*column);
    reserved.push_back(spec.group_by());
  }
  if (spec.has_order_by()) {
    ASSIGN_OR_RETURN(const Table::Column* column,
                     CompleteColumn(problem, spec.order_by(), "order_by"));
    if (column->is_coded()) {
      return InputError("order_by: ", Quote(column->name), " is a ", ColumnTypeName(column->type),
                        " column, which has no order. Name a column of numbers or dates.");
    }
    facts.order.assign(column->numbers.begin(), column->numbers.end());
    // No model takes a date as it is, so it is in the way unless a step asks for it.
    if (column->type == ColumnType::kDatetime) reserved.push_back(spec.order_by());
  } else if (spec.cv().kind() == spec::Splitter::TIME_SERIES_SPLIT ||
             spec.nested_cv().kind() == spec::Splitter::TIME_SERIES_SPLIT) {
    TakeFileOrderAsTime(problem, remarks);
  }
  return absl::OkStatus();
}

absl::Status ChooseFeatures(const spec::Spec& spec, const Contract* pinned, Problem& problem) {
  const Table& table = problem.table;
  std::vector<bool> is_feature(table.columns.size(), pinned == nullptr);
  problem.is_case_sensitive.assign(table.columns.size(), spec.case_sensitive().all());
  const auto mark = [&](const std::string& name, absl::string_view key, std::vector<bool>& flags,
                        bool value) -> absl::Status {
    ASSIGN_OR_RETURN(const int position, FindColumn(table, name, key));
    flags[position] = value;
    return absl::OkStatus();
  };
  if (pinned != nullptr) {
    for (const Contract::Column& column : pinned->columns()) {
      RETURN_IF_ERROR(mark(column.name, "contract.same_as", is_feature, true));
    }
  }
  RETURN_IF_ERROR(mark(spec.target(), "target", is_feature, false));
  for (const std::string& name : spec.drop())
    RETURN_IF_ERROR(mark(name, "drop", is_feature, false));
  for (const std::string& name : spec.case_sensitive().names()) {
    RETURN_IF_ERROR(mark(name, "case_sensitive", problem.is_case_sensitive, true));
  }
  for (const spec::ColumnTypeEntry& entry : spec.types()) {
    RETURN_IF_ERROR(FindColumn(table, entry.key(), "types").status());
  }
  for (int position = 0; position < is_feature.size(); ++position) {
    if (is_feature[position]) problem.features.push_back(position);
  }
  if (!problem.features.empty()) return absl::OkStatus();
  return InputError("no column is left to predict ", Quote(spec.target()), " from.");
}

}  // namespace

std::string Problem::NameRow(size_t row) const {
  return absl::StrCat("line ", table.LineOf(row),
                      row < data_file_rows ? "" : " of the holdout's file");
}

absl::StatusOr<Problem> LoadProblem(const spec::Spec& spec, const Contract* pinned,
                                    Remarks& remarks) {
  const csv::Options options = ReadingOptions(spec.data());
  ASSIGN_OR_RETURN(csv::LoadedTable loaded,
                   csv::ReadTable(spec.data().path(), options, HintsFor(spec, pinned)));
  Problem problem{
      .table = std::move(loaded.table),
      .sha256 = std::move(loaded.sha256),
      .dialect = std::move(loaded.dialect),
      .ignores_extra_columns = spec.contract().extra_columns() == spec::ContractSettings::IGNORE};
  problem.data_file_rows = problem.table.rows;
  if (problem.table.rows == 0) return InputError(spec.data().path(), " has no rows to train on.");
  RETURN_IF_ERROR(ChooseFeatures(spec, pinned, problem));
  if (spec.holdout().has_path()) {
    RETURN_IF_ERROR(AppendFile(spec.holdout().path(), options, problem.table));
  }
  if (problem.table.rows > std::numeric_limits<int32_t>::max()) {
    return InputError("the table has ", problem.table.rows, " rows, and the limit is 2^31 - 1.");
  }
  problem.facts.origin.resize(problem.table.rows);
  std::iota(problem.facts.origin.begin(), problem.facts.origin.end(), 0);
  RETURN_IF_ERROR(ReadTarget(spec, problem, remarks));
  RETURN_IF_ERROR(ReadRoles(spec, problem, remarks));
  return problem;
}

absl::StatusOr<int> FindColumn(const Table& table, absl::string_view name, absl::string_view key) {
  const Table::Column* column = table.Find(name);
  if (column == nullptr) column = table.Find(NormalizeText(name));
  if (column != nullptr) return column - table.columns.data();
  const std::vector<std::string> names = table.ColumnNames();
  const std::string advice = DidYouMean(name, names);
  return InputError(key, ": the data has no column ", Quote(name), ".",
                    advice.empty() ? absl::StrCat(" It has ", QuoteList(names, 20), ".") : advice);
}

std::vector<int32_t> RankCells(const Table::Column& column) {
  std::vector<int32_t> ranks;
  if (column.is_coded()) {
    // Spellings of one value are one group, or its rows could fall on both sides of a split.
    const CodedCategories merged =
        MergeSpellings(column, CountCodes(column), /*case_sensitive=*/false);
    for (const Code code : column.codes) {
      ranks.push_back(IsMissing(code) ? merged.categories.values_size() : merged.codes[code]);
    }
    return ranks;
  }
  const std::vector<double> values = DistinctNumbers(column.numbers);
  for (const double number : column.numbers) {
    const auto place = IsMissing(number) ? values.end() : std::ranges::lower_bound(values, number);
    ranks.push_back(static_cast<int32_t>(place - values.begin()));
  }
  return ranks;
}

}  // namespace tabserve
