#include "tabserve/client_command/rows.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve::client {
namespace {

csv::WantedColumn Want(const v1::Contract::Column& column) {
  csv::WantedColumn wanted{.name = column.name()};
  if (column.type() == v1::Contract::Column::NUMBER) wanted.type = ColumnType::kNumber;
  if (column.type() == v1::Contract::Column::CATEGORY) wanted.type = ColumnType::kCategory;
  if (column.type() == v1::Contract::Column::DATETIME) wanted.type = ColumnType::kDatetime;
  wanted.missing_markers.assign(column.missing_markers().begin(), column.missing_markers().end());
  wanted.datetime_format = column.datetime_format();
  if (wanted.type == ColumnType::kNumber) {
    wanted.trained = {column.unit(), column.has_decimal_comma(),
                      std::max(-column.min(), column.max())};
  }
  return wanted;
}

// They travel as ISO 8601, since the server knows nothing of this file's flags.
void AddDatetimes(const tabserve::Table::Column& column, Table& table) {
  std::vector<std::string> dictionary;
  absl::flat_hash_map<double, Code> codes_by_time;
  std::vector<Code> codes;
  for (const double seconds : column.numbers) {
    Code& code = codes.emplace_back(kMissingCode);
    if (IsMissing(seconds)) continue;
    const auto [entry, is_new] = codes_by_time.emplace(seconds, dictionary.size());
    if (is_new) dictionary.push_back(FormatDatetime(seconds));
    code = entry->second;
  }
  table.AddCoded(column.name, std::move(dictionary), std::move(codes));
}

std::vector<std::string> UnknownColumns(std::span<const std::string> header,
                                        const v1::Contract& contract,
                                        std::span<const std::string> kept) {
  if (contract.ignores_extra_columns()) return {};
  // The reader matches names in any case.
  absl::flat_hash_set<std::string> known;
  for (const auto& column : contract.columns()) known.insert(FoldCase(column.name()));
  for (const std::string& name : contract.ignored_columns()) known.insert(FoldCase(name));
  for (const std::string& name : kept) known.insert(FoldCase(name));
  std::vector<std::string> unknown;
  for (const std::string& name : header) {
    if (!known.contains(FoldCase(name))) unknown.push_back(name);
  }
  return unknown;
}

}  // namespace

absl::Status ReadRows(const RowSource& source, const v1::Contract& contract,
                      absl::FunctionRef<absl::Status(const RowBlock&)> take) {
  std::vector<std::string> unknown;
  const auto choose = [&](std::span<const std::string> header) {
    unknown = UnknownColumns(header, contract, source.kept);
    std::vector<csv::WantedColumn> wanted;
    for (const auto& column : contract.columns()) wanted.push_back(Want(column));
    for (const std::string& name : source.kept) wanted.push_back({.name = name});
    return wanted;
  };
  return csv::ReadBlocks(source.path, source.options, choose, [&](const tabserve::Table& read) {
    const std::span columns(read.columns);
    RowBlock block{.read = read, .kept = columns.last(source.kept.size())};
    for (const tabserve::Table::Column& column : columns.first(contract.columns_size())) {
      if (column.is_coded()) {
        block.to_send.AddCoded(column.name, column.dictionary,
                               {column.codes.begin(), column.codes.end()});
      } else if (column.type == ColumnType::kDatetime) {
        AddDatetimes(column, block.to_send);
      } else {
        block.to_send.AddNumbers(column.name, {column.numbers.begin(), column.numbers.end()});
      }
    }
    for (const std::string& name : unknown) {
      block.to_send.AddNumbers(name, std::vector(read.rows, kMissingNumber));
    }
    return take(block);
  });
}

}  // namespace tabserve::client
