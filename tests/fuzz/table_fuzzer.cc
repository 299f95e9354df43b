// The table reader. The first byte picks the options, and the rest is the file.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "tabserve/base/files.h"
#include "tabserve/base/text.h"
#include "tabserve/csv/reader.h"
#include "tests/fuzz/fuzzer.h"

namespace tabserve::testing {
namespace {

csv::Options OptionsFrom(uint8_t choice) {
  csv::Options options{.no_header = (choice & 1) != 0, .max_table_bytes = 64 << 20};
  options.header = choice % 4 == 2;
  if (choice & 4) options.missing = {"-999", "none"};
  if (choice & 8) options.keep_last_row = false;
  if (choice & 16) options.max_cell_bytes = options.max_columns = 12;
  if (choice >> 5 == 1) options.encoding = "GBK";
  if (choice >> 5 == 2) options.decimal = ",";
  if (choice >> 5 == 3) options.day_first = true;
  return options;
}

void CheckColumn(const Table::Column& column, size_t rows) {
  Require(column.codes.size() + column.numbers.size() == rows, "each column has every row");
  Require(std::ranges::all_of(column.dictionary, IsUtf8), "texts are UTF-8");
  for (const Code code : column.codes) {
    Require(code >= kMissingCode && code < std::ssize(column.dictionary), "codes are in range");
  }
}

// Reads the file again as `predict` would for a model that was trained on it.
void CompareWithBlocks(const std::string& path, const csv::Options& options, const Table& whole) {
  std::vector<csv::WantedColumn> wanted;
  for (const Table::Column& column : whole.columns) {
    wanted.push_back({column.name, column.type, column.missing_markers, column.datetime_format});
  }
  size_t rows = 0;
  const auto take = [&](const Table& block) {
    Require(rows + block.rows <= whole.rows && block.LineOf(0) == whole.LineOf(rows),
            "blocks start on the table's lines");
    for (size_t i = 0; i < wanted.size(); ++i) {
      CheckColumn(block.columns[i], block.rows);
      size_t row = rows;
      for (const double number : block.columns[i].numbers) {
        const double expected = whole.columns[i].numbers[row++];
        Require(number == expected || (IsMissing(number) && IsMissing(expected)),
                "blocks have the table's numbers");
      }
    }
    rows += block.rows;
    return absl::OkStatus();
  };
  const absl::Status status = csv::ReadBlocks(path, options, [&](auto) { return wanted; }, take);
  Require(status.ok() ? rows == whole.rows : absl::IsInvalidArgument(status),
          "blocks have every row");
}

void Read(uint8_t choice, std::string text) {
  // A few inputs are made longer than a chunk, by repeating their second half.
  const std::string half = text.substr(text.size() / 2);
  while (choice == 0xE0 && !half.empty() && text.size() < 250'000) text += half;
  const FileDescriptor file(memfd_create("table", 0));
  Require(write(file.get(), text.data(), text.size()) == std::ssize(text), "the file is written");
  const std::string path = absl::StrCat("/proc/self/fd/", file.get());

  const csv::Options options = OptionsFrom(choice);
  const absl::StatusOr<csv::LoadedTable> loaded = csv::ReadTable(path, options);
  if (!loaded.ok()) {
    Require(absl::IsInvalidArgument(loaded.status()), "a refusal blames the input");
    Require(IsUtf8(loaded.status().message()), "a refusal is UTF-8");
    return;
  }
  for (const Table::Column& column : loaded->table.columns) CheckColumn(column, loaded->table.rows);
  CompareWithBlocks(path, options, loaded->table);
}

}  // namespace
}  // namespace tabserve::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) tabserve::testing::Read(data[0], std::string(data + 1, data + size));
  return 0;
}
