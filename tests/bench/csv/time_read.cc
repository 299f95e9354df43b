// time_read FILE checksum|plain: prints the time and memory that reading takes, as JSON.
#include <fstream>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/base/status.h"
#include "tabserve/csv/reader.h"
#include "tests/bench/best_seconds.h"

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
      bytes += sizeof(std::string) + (is_inline ? 0 : text.size() + 1);
    }
  }
  return bytes;
}

absl::Status TimeRead(const std::string& path, bool checksum) {
  const auto read = [&] { return csv::ReadTable(path, {}, {.checksum = checksum}); };
  const size_t bytes_before = PeakBytes();
  const Stopwatch first;
  ASSIGN_OR_RETURN(csv::LoadedTable loaded, read());
  const double first_seconds = first.seconds();
  const size_t peak_bytes = PeakBytes() - bytes_before;
  const size_t table_bytes = TableBytes(std::exchange(loaded.table, {}));
  const double seconds = BestSeconds([&] { read().IgnoreError(); });
  absl::PrintF(R"({"seconds": %g, "first_seconds": %g, "table_bytes": %d, "peak_bytes": %d})",
               seconds, first_seconds, table_bytes, peak_bytes);
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return tabserve::ReportExit("time_read",
                              tabserve::TimeRead(argv[1], std::string(argv[2]) == "checksum"));
}
