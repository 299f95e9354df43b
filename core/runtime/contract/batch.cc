// A batch as a whole. The rules for single cells are in batch_cells.cc.
#include "tabserve/runtime/contract/batch.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "tabserve/base/memory.h"
#include "tabserve/runtime/contract/column_matcher.h"
#include "tabserve/runtime/math/vectorized.h"

namespace tabserve {
namespace {

bool IsOrdinary(double number, const Contract::Column& rule) {
  return number >= rule.min && number <= rule.max && rule.missing_numbers.empty();
}

struct Strays {
  size_t missing = 0;
  size_t outside = 0;
  size_t infinite = 0;
};

// Its loop has no branch, so that it compiles to vector code.
Strays CountStrays(std::span<const double> cells, double min, double max) {
  Strays strays;
  Vectorized([=, &strays] {
    size_t missing = 0, below = 0, above = 0, infinite = 0;
    for (const double cell : cells) {
      missing += IsMissing(cell) ? 1 : 0;
      below += cell < min ? 1 : 0;
      above += cell > max ? 1 : 0;
      infinite += std::abs(cell) > std::numeric_limits<double>::max() ? 1 : 0;
    }
    strays = {missing, below + above, infinite};
  });
  return strays;
}

template <typename Predicate>
void AddToTally(std::span<const double> cells, size_t count, Predicate is_counted, Tally& tally) {
  if (count == 0) return;
  tally.Add(std::ranges::find_if(cells, is_counted) - cells.begin());
  tally.count += count - 1;
}

bool AllKnown(std::span<const Code> cells) {
  Code sign = 0;
  for (const Code cell : cells) sign |= cell;
  return sign >= 0;
}

}  // namespace

void Batch::Reset(const Contract& contract, size_t rows, const Options& options) {
  contract_ = &contract;
  options_ = options;
  rows_ = rows;
  findings_.Reset(contract.reported_names().size());
  unknown_values_.clear();

  // An even number of rows keeps doubles aligned after a column of codes.
  const size_t stride = rows + rows % 2;
  const std::span<const size_t> offsets = contract.cell_offsets();
  std::byte* const first = RoomFor(stride * offsets.back(), storage_);
  columns_.resize(contract.columns().size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    columns_[column] = first + stride * offsets[column];
  }
}

Batch::Writer Batch::WriterOf(int column) {
  Writer writer;
  writer.batch_ = this;
  writer.column_ = column;
  writer.has_long_integers_ =
      rules(column).type == ColumnType::kCategory && rules(column).has_long_integers;
  writer.numbers_ = NumbersOf(column);
  if (rules(column).type == ColumnType::kCategory) writer.codes_ = mutable_cells<Code>(column);
  writer.short_texts_ = rules(column).categories.short_texts();
  return writer;
}

void Batch::Fill(const Contract& contract, const Table& table) {
  Reset(contract, table.rows);
  ColumnMatcher matcher;
  matcher.Begin({.contract = &contract, .findings = &findings_});
  for (const Table::Column& source : table.columns) {
    // A table may hold a column again, in another type, for another use.
    const std::optional<int> column = contract.Find(source.name);
    if (!column || matcher.matched(*column)) continue;
    if (matcher.Match(source.name) != ColumnMatcher::kNone) FillColumn(*column, source);
  }
  matcher.End();
  for (int column = 0; column < columns_.size(); ++column) {
    if (matcher.matched(column)) continue;
    for (size_t row = 0; row < rows_; ++row) SetPlaceholder(column, row);
  }
  Finish();
}

void Batch::FillColumn(int column, const Table::Column& source) {
  if (source.is_coded()) {
    const std::vector<absl::string_view> texts(source.dictionary.begin(), source.dictionary.end());
    SetCoded(column, texts, source.codes);
  } else if (source.type == rules(column).type) {
    std::copy_n(source.numbers.begin(), rows_, mutable_cells<double>(column));
  } else if (source.type == ColumnType::kDatetime) {
    for (size_t row = 0; row < rows_; ++row) SetDatetime(column, row, source.numbers[row]);
  } else {
    for (size_t row = 0; row < rows_; ++row) SetNumber(column, row, source.numbers[row]);
  }
}

void Batch::Finish() {
  for (int column = 0; column < columns_.size(); ++column) {
    const Contract::Column& rule = rules(column);
    if (rule.type == ColumnType::kCategory) {
      FinishCodes(column);
    } else if (rule.type == ColumnType::kText) {
      FinishTexts(column);
    } else if (rows_ != 1 || !IsOrdinary(cells<double>(column)[0], rule)) {
      FinishNumbers(column);
    }
  }
}

void Batch::NoteMissing(int column, size_t row) {
  if (rules(column).takes_nulls) {
    findings_.oddities()[column].missing.Add(row);
    return;
  }
  findings_.Refuse(Violation::kNullNotAllowed, rules(column).name, row, [] {
    return "the value is missing, and the pipeline has no imputer for this column. Give a value.";
  });
  SetPlaceholder(column, row);
}

void Batch::FinishNumbers(int column) {
  const std::span<double> numbers(mutable_cells<double>(column), rows_);
  for (const double marker : rules(column).missing_numbers) {
    std::ranges::replace(numbers, marker, kMissingNumber);
  }
  const double min = rules(column).min;
  const double max = rules(column).max;
  const auto is_missing = [](double number) { return IsMissing(number); };
  const auto is_outside = [=](double number) { return number < min || number > max; };
  Strays strays = CountStrays(numbers, min, max);
  if (strays.infinite > 0 || (strays.missing > 0 && !rules(column).takes_nulls)) {
    for (size_t row = 0; row < rows_; ++row) {
      if (std::isinf(numbers[row])) RefuseInfinity(column, row, numbers[row]);
      if (is_missing(numbers[row]) && !rules(column).takes_nulls) NoteMissing(column, row);
    }
    strays = CountStrays(numbers, min, max);
  }
  AddToTally(numbers, strays.missing, is_missing, findings_.oddities()[column].missing);
  AddToTally(numbers, strays.outside, is_outside, findings_.oddities()[column].out_of_range);
}

void Batch::FinishCodes(int column) {
  const std::span<const Code> codes = cells<Code>(column);
  if (AllKnown(codes)) return;
  for (size_t row = 0; row < rows_; ++row) {
    if (codes[row] >= 0) continue;
    if (IsMissing(codes[row])) {
      NoteMissing(column, row);
    } else {
      findings_.oddities()[column].unknown.Add(row);
    }
  }
}

void Batch::FinishTexts(int column) {
  const std::span<const absl::string_view> texts = cells<absl::string_view>(column);
  for (size_t row = 0; row < rows_; ++row) {
    if (IsMissing(texts[row])) NoteMissing(column, row);
  }
}

void Batch::KeepRows(std::span<const size_t> rows) {
  for (int column = 0; column < columns_.size(); ++column) {
    const size_t size = CellBytes(FieldKindOf(rules(column).type));
    std::byte* first = mutable_cells<std::byte>(column);
    for (size_t kept = 0; kept < rows.size(); ++kept) {
      std::memmove(first + kept * size, first + rows[kept] * size, size);
    }
  }
  std::erase_if(unknown_values_, [&](const UnknownValue& value) {
    return !std::ranges::binary_search(rows, value.row);
  });
  for (UnknownValue& value : unknown_values_) {
    value.row = std::ranges::lower_bound(rows, value.row) - rows.begin();
  }
  rows_ = rows.size();
  findings_.Reset(contract_->reported_names().size());
  Finish();
}

}  // namespace tabserve
