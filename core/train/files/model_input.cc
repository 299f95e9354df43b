#include "tabserve/train/files/model_input.h"

#include <algorithm>
#include <functional>
#include <set>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

absl::Status CheckNoUnknownColumn(const Contract& contract, const ModelInput& input,
                                  std::span<const csv::WantedColumn> wanted,
                                  std::span<const std::string> header) {
  if (contract.ignores_extra_columns()) return absl::OkStatus();
  std::set<std::string> known, present;
  for (const std::string& name : header) present.insert(FoldCase(name));
  for (const std::string& name : contract.ignored_columns()) known.insert(FoldCase(name));
  for (const std::string& name : input.tolerated_columns) known.insert(FoldCase(name));
  for (const csv::WantedColumn& column : wanted) {
    // The reader's refusal of an absent column says more, as it offers the misspelt one.
    if (!present.contains(FoldCase(column.name))) return absl::OkStatus();
    known.insert(FoldCase(column.name));
  }
  for (const std::string& name : header) {
    if (known.contains(FoldCase(name))) continue;
    return InputError("the model does not know the column ", Quote(name),
                      ". Remove it, or train with contract.extra_columns: ignore. In predict and "
                      "transform, --keep passes it through.");
  }
  return absl::OkStatus();
}

std::vector<csv::WantedColumn> WantedColumns(const Contract& contract, const ModelInput& input,
                                             std::span<const std::string> header) {
  std::vector<csv::WantedColumn> wanted;
  for (const Contract::Column& column : contract.columns()) {
    wanted.push_back({column.name, column.type, column.missing_markers, column.datetime_format,
                      column.categories.values()});
    if (column.type != ColumnType::kNumber) continue;
    wanted.back().trained = {column.unit, column.has_decimal_comma,
                             std::max(-column.min, column.max)};
  }
  wanted.insert(wanted.end(), input.extra_columns.begin(), input.extra_columns.end());
  for (const csv::WantedColumn& column : input.optional_columns) {
    if (std::ranges::count(header, FoldCase(column.name), FoldCase) > 0) wanted.push_back(column);
  }
  return wanted;
}

// Oddities over the whole file. A tally's first row is kept as a line.
class OddityTotals {
 public:
  explicit OddityTotals(const Contract& contract)
      : contract_(contract), totals_(contract.reported_names().size()) {}

  void Add(const InputPart& part) {
    for (size_t column = 0; column < totals_.size(); ++column) {
      for (const auto& [member, noun] : kKinds) {
        const Tally& found = part.batch.findings().oddities()[column].*member;
        Tally& total = totals_[column].*member;
        if (total.count == 0 && found.count > 0)
          total.first_row = part.table.LineOf(found.first_row);
        total.count += found.count;
      }
    }
  }

  std::vector<std::string> Sentences() const {
    constexpr size_t kMostColumns = 20;
    std::vector<size_t> columns;
    for (size_t column = 0; column < totals_.size(); ++column) {
      if (Gravity(column).second > 0) columns.push_back(column);
    }
    const size_t left_out = columns.size() - std::min(columns.size(), kMostColumns);
    std::ranges::stable_sort(columns, std::greater(), [&](size_t i) { return Gravity(i); });
    columns.resize(columns.size() - left_out);
    std::ranges::sort(columns);

    std::vector<std::string> sentences;
    sentences.reserve(columns.size() + 1);
    for (const size_t column : columns) sentences.push_back(SentenceOn(column));
    if (left_out > 0) {
      sentences.push_back(absl::StrCat("Unknown, missing or out-of-range values are also in ",
                                       Counted(left_out, "other column"), "."));
    }
    return sentences;
  }

 private:
  static constexpr std::pair<Tally Findings::Oddities::*, const char*> kKinds[] = {
      {&Findings::Oddities::unknown, "unknown value"},
      {&Findings::Oddities::missing, "missing value"},
      {&Findings::Oddities::out_of_range, "out-of-range value"}};

  // Unknown values weigh most, since they are the likeliest sign of a wrong file.
  std::pair<size_t, size_t> Gravity(size_t column) const {
    const auto& [unknown, missing, out_of_range] = totals_[column];
    return {unknown.count, unknown.count + missing.count + out_of_range.count};
  }

  std::string SentenceOn(size_t column) const {
    std::vector<std::string> clauses;
    for (const auto& [member, noun] : kKinds) {
      const Tally& total = totals_[column].*member;
      if (total.count == 0) continue;
      clauses.push_back(
          absl::StrCat(Counted(total.count, noun), " (first on line ", total.first_row, ")"));
    }
    return absl::StrCat(Quote(contract_.reported_names()[column]), " has ",
                        absl::StrJoin(clauses, ", "), ".");
  }

  const Contract& contract_;
  std::vector<Findings::Oddities> totals_;
};

Table::Column SliceCodedColumn(const Table::Column& whole, size_t begin, size_t end) {
  Table::Column part{
      .name = whole.name, .type = whole.type, .missing_markers = whole.missing_markers};
  std::vector<Code> new_codes(whole.dictionary.size(), kMissingCode);
  part.codes.reserve(end - begin);
  for (const Code code : std::span(whole.codes).subspan(begin, end - begin)) {
    if (!IsMissing(code) && IsMissing(new_codes[code])) {
      new_codes[code] = static_cast<Code>(part.dictionary.size());
      part.dictionary.push_back(whole.dictionary[code]);
    }
    part.codes.push_back(IsMissing(code) ? code : new_codes[code]);
  }
  return part;
}

}  // namespace

Table SliceTable(const Table& table, size_t begin, size_t end) {
  Table slice{.rows = end - begin, .line_runs = {{0, table.LineOf(begin)}}};
  for (auto run = std::ranges::upper_bound(table.line_runs, begin, {}, &Table::LineRun::row);
       run != table.line_runs.end() && run->row < end; ++run) {
    slice.line_runs.push_back({run->row - begin, run->line});
  }
  for (const Table::Column& whole : table.columns) {
    slice.columns.push_back(whole.is_coded()
                                ? SliceCodedColumn(whole, begin, end)
                                : Table::Column{.name = whole.name,
                                                .type = whole.type,
                                                .numbers = {whole.numbers.begin() + begin,
                                                            whole.numbers.begin() + end}});
  }
  return slice;
}

absl::StatusOr<std::vector<std::string>> StreamThroughContract(
    const Contract& contract, const ModelInput& input, size_t cells_per_row,
    absl::FunctionRef<InOrder(InputPart&)> work) {
  constexpr size_t kMostCells = 1 << 18;
  std::vector<InputPart> parts(2 * static_cast<size_t>(ThreadCount()));
  std::vector<InOrder> remaining(parts.size());
  OddityTotals totals(contract);

  const auto run_parts = [&](const Table& block, size_t begin, size_t part_rows) -> absl::Status {
    const size_t count = std::min(parts.size(), (block.rows - begin + part_rows - 1) / part_rows);
    ParallelFor(count, [&](size_t i) {
      parts[i].table = SliceTable(block, begin + i * part_rows,
                                  std::min(block.rows, begin + (i + 1) * part_rows));
      parts[i].batch.Fill(contract, parts[i].table);
      remaining[i] = work(parts[i]);
    });
    for (size_t i = 0; i < count; ++i) {
      const InputPart& part = parts[i];
      RETURN_IF_ERROR(part.batch.findings().Refusal(
          [&](size_t row) { return absl::StrCat("line ", part.table.LineOf(row)); }));
      RETURN_IF_ERROR(remaining[i]());
      totals.Add(part);
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(csv::ReadBlocks(
      input.path, input.options,
      [&](std::span<const std::string> header) -> absl::StatusOr<std::vector<csv::WantedColumn>> {
        std::vector<csv::WantedColumn> wanted = WantedColumns(contract, input, header);
        RETURN_IF_ERROR(CheckNoUnknownColumn(contract, input, wanted, header));
        return wanted;
      },
      [&](const Table& block) -> absl::Status {
        const size_t even = std::max<size_t>((block.rows + parts.size() - 1) / parts.size(), 256);
        const size_t part_rows =
            std::min(even, kMostCells / std::max<size_t>(cells_per_row, 1) + 1);
        for (size_t begin = 0; begin < block.rows; begin += part_rows * parts.size()) {
          RETURN_IF_ERROR(run_parts(block, begin, part_rows));
        }
        return absl::OkStatus();
      }));
  return totals.Sentences();
}

}  // namespace tabserve
