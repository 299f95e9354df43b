#include "tabserve/train/problem/append_file.h"

#include <cmath>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace tabserve {
namespace {

class ColumnAppender {
 public:
  explicit ColumnAppender(Table::Column& column) : column_(column) {
    for (const std::string& text : column.dictionary) codes_.emplace(text, codes_.size());
    for (const std::string& marker : column.missing_markers) codes_.emplace(marker, kMissingCode);
  }

  void Append(const Table::Column& more) {
    column_.numbers.insert(column_.numbers.end(), more.numbers.begin(), more.numbers.end());
    std::vector<Code> ours;
    for (const std::string& text : more.dictionary) {
      const auto [entry, is_new] = codes_.emplace(text, column_.dictionary.size());
      if (is_new) column_.dictionary.push_back(text);
      ours.push_back(entry->second);
    }
    for (const Code code : more.codes) column_.codes.push_back(IsMissing(code) ? code : ours[code]);
  }

 private:
  Table::Column& column_;
  absl::flat_hash_map<std::string, Code> codes_;
};

csv::TrainedNumbers AsTrained(const Table::Column& column) {
  csv::TrainedNumbers trained{column.unit, column.has_decimal_comma};
  for (const double number : column.numbers) {
    trained.largest = std::fmax(trained.largest, std::abs(number));
  }
  return trained;
}

}  // namespace

absl::Status AppendFile(const std::string& path, const csv::Options& options, Table& table) {
  std::vector<csv::WantedColumn> wanted;
  std::vector<ColumnAppender> appenders;
  for (Table::Column& column : table.columns) {
    if (column.numbers.empty() && column.codes.empty()) continue;
    wanted.push_back({column.name, column.type, column.missing_markers, column.datetime_format});
    if (column.type == ColumnType::kNumber) wanted.back().trained = AsTrained(column);
    appenders.emplace_back(column);
  }
  return csv::ReadBlocks(
      path, options, [&](std::span<const std::string>) { return wanted; },
      [&](const Table& block) {
        for (size_t i = 0; i < appenders.size(); ++i) appenders[i].Append(block.columns[i]);
        table.line_runs.push_back({table.rows, block.LineOf(0)});
        for (const auto [row, line] : block.line_runs)
          table.line_runs.push_back({table.rows + row, line});
        table.rows += block.rows;
        return absl::OkStatus();
      });
}

}  // namespace tabserve
