#include "tabserve/csv/request_log.h"

#include <fstream>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/datetime.h"

namespace tabserve::csv {
namespace {

using Json = nlohmann::json;

constexpr size_t kBlockBytes = 4 << 20;

// Gathers lines into a table.
class Block {
 public:
  Block(std::span<const WantedColumn> wanted, size_t first_line) : codes_(wanted.size()) {
    for (const WantedColumn& column : wanted) {
      table_.columns.push_back({.name = column.name, .type = column.type});
    }
    table_.line_runs = {{0, first_line}};
  }

  absl::Status Add(const Json& line) {
    for (size_t position = 0; position < codes_.size(); ++position) {
      const std::string& name = table_.columns[position].name;
      const Json& holder = line["row"].contains(name) ? line["row"] : line;
      if (!holder.contains(name)) return InputError("the column ", Quote(name), " is missing.");
      if (!AddCell(holder[name], position)) {
        return InputError("column ", Quote(name), " does not hold a ",
                          ColumnTypeName(table_.columns[position].type), ".");
      }
    }
    ++table_.rows;
    return absl::OkStatus();
  }

  const Table& table() const { return table_; }

 private:
  bool AddCell(const Json& cell, size_t position) {
    Table::Column& column = table_.columns[position];
    if (cell.is_structured()) return false;
    if (column.is_coded()) {
      column.codes.push_back(cell.is_null() ? kMissingCode : CodeOf(cell, position));
      return true;
    }
    std::optional<double> number;
    if (cell.is_null()) {
      number = kMissingNumber;
    } else if (column.type == ColumnType::kNumber && cell.is_number()) {
      number = cell.get<double>();
    } else if (column.type == ColumnType::kDatetime && cell.is_string()) {
      number = ParseDatetime(cell.get<std::string>(), "");
    }
    if (number) column.numbers.push_back(*number);
    return number.has_value();
  }

  Code CodeOf(const Json& cell, size_t position) {
    std::vector<std::string>& dictionary = table_.columns[position].dictionary;
    const auto [entry, is_new] = codes_[position].try_emplace(
        cell.is_string() ? cell.get<std::string>() : cell.dump(), dictionary.size());
    if (is_new) dictionary.push_back(entry->first);
    return entry->second;
  }

  Table table_;
  std::vector<absl::flat_hash_map<std::string, Code>> codes_;
};

absl::Status ReadLines(
    std::istream& file,
    absl::FunctionRef<absl::StatusOr<std::vector<WantedColumn>>(std::span<const std::string>)>
        choose,
    absl::FunctionRef<absl::Status(const Table&)> take) {
  std::vector<WantedColumn> wanted;
  std::optional<Block> block;
  size_t number = 0;
  size_t bytes = 0;
  for (std::string text; std::getline(file, text);) {
    const std::string place = absl::StrCat("line ", ++number);
    const Json line = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!line.contains("row") || !line["row"].is_object()) {
      return InputError(place, ": expected a JSON object with the cells under \"row\".");
    }
    if (number == 1) {
      std::vector<std::string> header;
      for (const auto& cell : line["row"].items()) header.push_back(cell.key());
      ASSIGN_OR_RETURN(wanted, choose(header));
    }
    if (!block) block.emplace(wanted, number);
    RETURN_IF_ERROR(Within(place, block->Add(line)));
    if ((bytes += text.size()) < kBlockBytes) continue;
    RETURN_IF_ERROR(take(block->table()));
    block.reset();
    bytes = 0;
  }
  return block ? take(block->table()) : absl::OkStatus();
}

}  // namespace

absl::Status ReadRequestLog(
    const std::string& path,
    absl::FunctionRef<absl::StatusOr<std::vector<WantedColumn>>(std::span<const std::string>)>
        choose,
    absl::FunctionRef<absl::Status(const Table&)> take) {
  std::ifstream file(path);
  if (!file) return FileError("read", path);
  RETURN_IF_ERROR(Within(path, ReadLines(file, choose, take)));
  return file.bad() ? FileError("read", path) : absl::OkStatus();
}

}  // namespace tabserve::csv
