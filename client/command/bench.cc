#include "tabserve/client_command/bench.h"

#include <algorithm>

#include "absl/strings/str_format.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/client/wire.h"
#include "tabserve/client_command/commands.h"

namespace tabserve::client {
namespace {

constexpr size_t kVariedRows = 100'000;

// A table's columns, with texts spelled out so that blocks can be joined.
struct Sample {
  struct Column {
    std::string name;
    std::vector<double> numbers;
    std::vector<std::string> texts;
  };
  std::vector<Column> columns;
  size_t rows = 0;

  void Add(const tabserve::Table& block) {
    columns.resize(block.columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const tabserve::Table::Column& read = block.columns[i];
      columns[i].name = read.name;
      columns[i].numbers.insert(columns[i].numbers.end(), read.numbers.begin(), read.numbers.end());
      for (const Code code : read.codes) {
        columns[i].texts.push_back(IsMissing(code) ? "" : read.dictionary[code]);
      }
    }
    rows += block.rows;
  }

  // Starts again from the first row if there are fewer than `length`.
  Table ToTable(size_t length) const {
    const auto cycled = [&]<typename T>(const std::vector<T>& cells) {
      std::vector<T> out(length);
      for (size_t row = 0; row < length; ++row) out[row] = cells[row % rows];
      return out;
    };
    Table table;
    for (const Column& column : columns) {
      if (column.texts.empty()) {
        table.AddNumbers(column.name, cycled(column.numbers));
      } else {
        table.AddTexts(column.name, cycled(column.texts));
      }
    }
    return table;
  }
};

std::string FormatReport(const LoadReport& report, const Arguments& arguments) {
  const double rate = static_cast<double>(report.answered()) / report.seconds;
  const double row_rate = rate * static_cast<double>(arguments.rows_per_request);
  if (arguments.json) {
    return absl::StrFormat(
        R"({"requests": %d, "failures": %d, "seconds": %g, "requests_per_second": %g, )"
        R"("rows_per_second": %g, "latency_seconds": {"p50": %g, "p90": %g, "p99": %g, "max": %g}})"
        "\n",
        report.answered() + report.failures, report.failures, report.seconds, rate, row_rate,
        report.Percentile(50), report.Percentile(90), report.Percentile(99),
        report.Percentile(100));
  }
  return absl::StrFormat(
      "requests    %d of %s in %.2f s, %d in flight, %d failed\n"
      "throughput  %.0f requests/s, %.0f rows/s\n"
      "latency     p50 %.3f ms, p90 %.3f ms, p99 %.3f ms, max %.3f ms\n",
      report.answered() + report.failures, Counted(arguments.rows_per_request, "row"),
      report.seconds, arguments.load.in_flight, report.failures, rate, row_rate,
      1e3 * report.Percentile(50), 1e3 * report.Percentile(90), 1e3 * report.Percentile(99),
      1e3 * report.Percentile(100));
}

}  // namespace

absl::StatusOr<std::vector<std::string>> MakeRequests(const Request& request,
                                                      const RowSource& source,
                                                      const v1::Contract& contract, size_t rows) {
  const size_t enough = std::max(kVariedRows, rows);
  Sample sample;
  const absl::Status read = ReadRows(source, contract, [&](const RowBlock& block) {
    sample.Add(block.read);
    return sample.rows < enough ? absl::OkStatus() : absl::CancelledError();
  });
  if (sample.rows < enough) RETURN_IF_ERROR(read);
  if (sample.rows == 0) return InputError(source.path, " has no rows to send.");

  std::vector<std::string> requests(std::max<size_t>(std::min(sample.rows, enough) / rows, 1));
  const Table table = sample.ToTable(requests.size() * rows);
  for (size_t i = 0; i < requests.size(); ++i) {
    v1::PredictRequest message = StartMessage(request);
    table.Encode(i * rows, (i + 1) * rows, message);
    requests[i] = message.SerializeAsString();
  }
  return requests;
}

absl::Status Bench(const Client& client, const Arguments& arguments) {
  const Request& request = arguments.request;
  ASSIGN_OR_RETURN(const v1::GetModelResponse model,
                   client.GetModel(request.model, request.version));
  Load load = arguments.load;
  load.method = arguments.stream ? kPredictStreamMethod : kPredictMethod;
  load.timeout = arguments.connection.timeout;
  ASSIGN_OR_RETURN(load.requests, MakeRequests(request, arguments.source, model.contract(),
                                               arguments.rows_per_request));
  // Retries would hide the failures that a benchmark is run to find.
  Options options = arguments.connection;
  options.attempts = 1;
  ASSIGN_OR_RETURN(const auto channel, OpenChannel(options));
  const LoadReport report = RunLoad(channel, load);
  RETURN_IF_ERROR(Print(FormatReport(report, arguments)));
  return Within(absl::StrCat(Counted(report.failures, "request"), " failed. The first"),
                report.first_failure);
}

}  // namespace tabserve::client
