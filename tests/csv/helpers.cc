#include "tests/csv/helpers.h"

#include <zlib.h>

#include "tabserve/base/text.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tests/support/paths.h"

namespace tabserve::testing {

absl::StatusOr<csv::LoadedTable> Load(const std::string& contents, const csv::Options& options,
                                      const csv::TypeHints& hints) {
  return csv::ReadTable(TempFolder().Write("data.csv", contents), options, hints);
}

Texts Shown(const Table::Column& column) {
  Texts texts = {absl::StrCat(column.name, ":", ColumnTypeName(column.type))};
  for (const Code code : column.codes)
    texts.push_back(IsMissing(code) ? "" : column.dictionary[code]);
  const auto format = column.type == ColumnType::kNumber ? FormatNumber : FormatDatetime;
  for (const double number : column.numbers)
    texts.push_back(IsMissing(number) ? "" : format(number));
  return texts;
}

std::vector<Texts> Shown(const Table& table) {
  std::vector<Texts> columns;
  for (const Table::Column& column : table.columns) columns.push_back(Shown(column));
  return columns;
}

std::vector<Texts> ShownTable(const std::string& contents, const csv::Options& options,
                              const csv::TypeHints& hints) {
  return Shown(ValueOrThrow(Load(contents, options, hints)).table);
}

Texts ShownFirstColumn(const std::string& contents, const csv::Options& options,
                       const csv::TypeHints& hints) {
  return ShownTable(contents, options, hints).front();
}

absl::StatusOr<std::vector<Texts>> ShownBlocks(const std::string& contents,
                                               const std::vector<csv::WantedColumn>& wanted,
                                               const csv::Options& options) {
  std::vector<Texts> columns(wanted.size());
  const auto take = [&](const Table& block) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const Texts texts = Shown(block.columns[i]);
      columns[i].insert(columns[i].end(), texts.begin() + !columns[i].empty(), texts.end());
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(csv::ReadBlocks(
      TempFolder().Write("data.csv", contents), options, [&](auto) { return wanted; }, take));
  return columns;
}

std::string ColumnOf(const Texts& cells, char delimiter) {
  std::string text = std::string("x") + delimiter + "other\n";
  for (const std::string& cell : cells) text += '"' + cell + '"' + delimiter + "word\n";
  return text;
}

std::string Repeated(const std::string& text, size_t count) {
  std::string repeated;
  for (size_t i = 0; i < count; ++i) repeated += text;
  return repeated;
}

std::string Gzipped(const std::string& text) {
  const TempFolder folder;
  gzFile file = gzopen((folder / "packed").c_str(), "wb1");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return Contents(folder / "packed");
}

}  // namespace tabserve::testing
