#include "tabserve/train/problem/inputs.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/problem/categories.h"

namespace tabserve {
namespace {

void FitRange(const Table::Column& source, std::span<const RowIndex> rows, fitted::Column& column) {
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  for (const RowIndex row : rows) {
    // These argument orders pass over NaN.
    min = std::min(min, source.numbers[row]);
    max = std::max(max, source.numbers[row]);
  }
  column.set_min(min <= max ? min : 0);
  column.set_max(min <= max ? max : 0);
}

// Returns a note on the column, if there is something to say.
std::string FitColumn(const Problem& problem, int position, const InputChoice& choice,
                      std::span<const RowIndex> rows, fitted::Column& column) {
  const Table::Column& source = problem.table.columns[position];
  column.set_name(source.name);
  column.set_type(static_cast<fitted::Column::Type>(source.type));
  column.set_datetime_format(source.datetime_format);
  column.set_unit(source.unit);
  column.set_has_decimal_comma(source.has_decimal_comma);
  const auto declared = choice.declared_categories.find(source.name);
  const std::span<const std::string> declared_values = declared == choice.declared_categories.end()
                                                           ? std::span<const std::string>()
                                                           : declared->second;
  // The reader has removed the markers, so only a declared category can be spelled like one.
  for (const std::string& marker : source.missing_markers) {
    if (std::ranges::count(declared_values, marker) == 0) column.add_missing_markers(marker);
  }
  if (!source.is_coded()) FitRange(source, rows, column);
  if (source.type != ColumnType::kCategory) return "";

  CodedCategories merged = MergeSpellings(source, CountCodes(source, rows),
                                          problem.is_case_sensitive[position], declared_values);
  *column.mutable_categories() = std::move(merged.categories);
  if (merged.merges.empty()) return "";
  constexpr size_t kShown = 3;
  const size_t count = merged.merges.size();
  merged.merges.resize(std::min(count, kShown));
  return absl::StrCat("Merged ", Counted(count, "spelling"), " in ", Quote(source.name),
                      ", reading ", absl::StrJoin(merged.merges, ", "),
                      count > kShown ? " and so on" : "",
                      ". List it under case_sensitive if case matters.");
}

template <typename T, typename Cell>
Cells Collect(std::span<const RowIndex> rows, Cell cell) {
  Buffer<T> cells(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) cells[i] = cell(rows[i]);
  return MakeCells(std::move(cells));
}

Cells EncodeColumn(const Table::Column& source, const Contract::Column& column,
                   std::span<const RowIndex> rows) {
  if (!source.is_coded()) {
    // A run of rows is borrowed from the table, which saves a copy of it when nothing is held out.
    const bool is_run = !rows.empty() && rows.back() - rows.front() + 1 == rows.size();
    if (is_run) return {Cells(), source.numbers.data() + rows.front()};
    return Collect<double>(rows, [&](RowIndex row) { return source.numbers[row]; });
  }
  if (source.type == ColumnType::kText) {
    return Collect<absl::string_view>(rows, [&](RowIndex row) {
      return source.IsMissingAt(row) ? absl::string_view() : source.dictionary[source.codes[row]];
    });
  }
  // Shifted by one, so that kMissingCode finds itself.
  std::vector<Code> codes = {kMissingCode};
  for (const std::string& text : source.dictionary)
    codes.push_back(column.categories.FindText(text));
  return Collect<Code>(rows, [&](RowIndex row) { return codes[source.codes[row] - kMissingCode]; });
}

}  // namespace

absl::StatusOr<FittedInputs> FitInputs(const Problem& problem, const InputChoice& choice,
                                       std::span<const RowIndex> rows, Remarks* remarks) {
  auto message = std::make_shared<fitted::Contract>();
  message->set_ignore_extra_columns(problem.ignores_extra_columns);
  for (int position = 0; position < problem.table.columns.size(); ++position) {
    if (std::ranges::binary_search(choice.columns, position)) {
      message->add_columns();
    } else {
      message->add_ignored_columns(problem.table.columns[position].name);
    }
  }
  std::vector<std::string> notes(choice.columns.size());
  ParallelFor(notes.size(), [&](size_t i) {
    notes[i] = FitColumn(problem, choice.columns[i], choice, rows,
                         *message->mutable_columns(static_cast<int>(i)));
  });
  for (std::string& note : notes) {
    if (remarks != nullptr && !note.empty()) remarks->notes.push_back(std::move(note));
  }
  ASSIGN_OR_RETURN(Contract contract, Contract::Create(*message));
  return FittedInputs{choice.columns, std::move(message), std::move(contract)};
}

Dataset EncodeRows(const Problem& problem, const FittedInputs& inputs,
                   std::span<const RowIndex> rows) {
  Dataset data{inputs.contract.Fields(), std::vector<Cells>(inputs.columns.size()),
               std::make_shared<const RowFacts>(problem.facts.Take(rows))};
  ParallelFor(data.columns.size(), [&](size_t i) {
    data.columns[i] =
        EncodeColumn(problem.table.columns[inputs.columns[i]], inputs.contract.columns()[i], rows);
  });
  return data;
}

}  // namespace tabserve
