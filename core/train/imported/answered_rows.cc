#include "tabserve/train/imported/answered_rows.h"

#include <algorithm>
#include <bit>
#include <string>

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/import.pb.h"

namespace tabserve {
namespace {

template <typename T>
absl::StatusOr<Buffer<T>> ReadArray(absl::string_view what, const std::string& bytes,
                                    size_t count) {
  static_assert(std::endian::native == std::endian::little);
  RETURN_IF_ERROR(CheckCount(absl::StrCat("bytes of ", what), bytes.size(), count * sizeof(T)));
  Buffer<T> cells(count);
  std::ranges::copy(bytes, reinterpret_cast<char*>(cells.data()));
  return cells;
}

absl::StatusOr<Table::Column> ReadColumn(const imported::AnsweredRows::Column& cells,
                                         const fitted::Column& declared, size_t rows) {
  Table::Column column{.name = declared.name()};
  if (declared.type() == fitted::Column::NUMBER) {
    ASSIGN_OR_RETURN(column.numbers, ReadArray<double>("numbers", cells.numbers(), rows));
    return column;
  }
  if (declared.type() != fitted::Column::CATEGORY) {
    return InputError("only number and category columns can be imported");
  }
  column.type = ColumnType::kCategory;
  column.dictionary.assign(cells.dictionary().begin(), cells.dictionary().end());
  ASSIGN_OR_RETURN(column.codes, ReadArray<Code>("codes", cells.codes(), rows));
  for (const Code code : column.codes) {
    if (!IsMissing(code)) RETURN_IF_ERROR(CheckIndex("text", code, column.dictionary.size()));
  }
  return column;
}

}  // namespace

absl::StatusOr<AnsweredRows> ReadAnsweredRows(const imported::AnsweredRows& message,
                                              const fitted::Contract& contract) {
  const size_t count = message.count();
  AnsweredRows rows{.table = {.rows = count}, .answers = {.rows = count}};
  if (count == 0) return rows;
  RETURN_IF_ERROR(CheckCount("columns", message.columns_size(), contract.columns_size()));
  for (int i = 0; i < contract.columns_size(); ++i) {
    ASSIGN_OR_RETURN(rows.table.columns.emplace_back(),
                     Within("column " + Quote(contract.columns(i).name()),
                            ReadColumn(message.columns(i), contract.columns(i), count)));
  }
  Predictions& answers = rows.answers;
  answers.width = std::max<size_t>(message.outputs().size() / sizeof(double) / count, 1);
  ASSIGN_OR_RETURN(answers.outputs,
                   ReadArray<double>("outputs", message.outputs(), count * answers.width));
  ASSIGN_OR_RETURN(answers.labels, ReadArray<Code>("labels", message.labels(),
                                                   message.labels().empty() ? 0 : count));
  return rows;
}

}  // namespace tabserve
