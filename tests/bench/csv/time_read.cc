// time_read FILE checksum|plain: reads a table once, and prints the cost as JSON.
#include <chrono>
#include <fstream>
#include <string>

#include "absl/strings/str_format.h"

#include "tabserve/base/sha256.h"
#include "tabserve/base/status.h"
#include "tabserve/csv/reader.h"

namespace tabserve {
namespace {

size_t PeakBytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

size_t TableBytes(const Table& table) {
  size_t bytes = table.line_runs.size() * sizeof(Table::LineRun);
  for (const Table::Column& column : table.columns) {
    bytes += column.numbers.size() * sizeof(double) + column.codes.size() * sizeof(Code);
    for (const std::string& text : column.dictionary) {
      const bool is_inline = text.size() <= std::string().capacity();
      bytes += sizeof text + (is_inline ? 0 : text.size() + 1);
    }
  }
  return bytes;
}

absl::Status TimeRead(const std::string& path, bool checksum) {
  // OpenSSL starts up once a process, as the peer's libraries do when they are imported.
  Sha256Hex("");
  const size_t bytes_before = PeakBytes();
  const auto start = std::chrono::steady_clock::now();
  ASSIGN_OR_RETURN(const csv::LoadedTable loaded, csv::ReadTable(path, {}, {.checksum = checksum}));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::string types;
  for (const Table::Column& column : loaded.table.columns) types += ColumnTypeName(column.type)[0];
  absl::PrintF(R"({"seconds": %g, "rows": %d, "types": "%s", "table_bytes": %d, "peak_bytes": %d})"
               "\n",
               elapsed.count(), loaded.table.rows, types, TableBytes(loaded.table),
               PeakBytes() - bytes_before);
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return tabserve::ReportExit("time_read",
                              tabserve::TimeRead(argv[1], std::string(argv[2]) == "checksum"));
}
