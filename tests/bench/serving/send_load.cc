// Sends a table's rows to one server, in rounds, and prints a JSON line for each round with the
// processor time that the server spent. `tabserve-client bench` does the same for tabserve alone;
// this also speaks the Open Inference Protocol, and to the yardsticks.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "grpcpp/channel.h"
#include "inference/open_inference.grpc.pb.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/client/client.h"
#include "tabserve/client/wire.h"
#include "tabserve/client_command/bench.h"
#include "tabserve/client_command/load.h"
#include "tests/bench/serving/yardstick.h"

ABSL_FLAG(std::string, server, "", "The address to send to");
ABSL_FLAG(int, pid, 0, "That server's process");
ABSL_FLAG(std::string, tabserve, "", "The address of a tabserve-server, for the model's contract");
ABSL_FLAG(std::string, model, "", "The model's name");
ABSL_FLAG(std::string, data, "", "The table");
ABSL_FLAG(std::string, form, "columns", "columns, rows, stream, tensors or matrix");
ABSL_FLAG(size_t, rows, 1, "Rows in a request");
ABSL_FLAG(size_t, most_requests, 100'000, "How many different requests are sent in turn");
ABSL_FLAG(size_t, in_flight, 32, "Requests in flight");
ABSL_FLAG(double, rate, 0, "Requests started a second; 0 starts one as soon as another ends");
ABSL_FLAG(int, timeout_ms, 30'000, "Each request's deadline");
ABSL_FLAG(double, seconds, 0.3, "The length of a round");
ABSL_FLAG(int, rounds, 1, "The number of rounds");
ABSL_FLAG(std::string, answer_file, "", "With tensors, gets the first request's raw probabilities");

namespace tabserve::bench {
namespace {

template <typename T>
void AppendRaw(T value, std::string& raw) {
  raw.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

const std::string& TextAt(const v1::Column& column, int row) {
  const v1::Column::Coded& coded = column.coded();
  return column.has_coded() ? coded.dictionary(coded.codes(row)) : column.texts(row);
}

v1::PredictRequest ToRows(v1::PredictRequest request, int rows) {
  for (int row = 0; row < rows; ++row) {
    auto& cells = *request.add_rows()->mutable_fields();
    for (const v1::Column& column : request.columns()) {
      google::protobuf::Value& cell = cells[column.name()];
      if (column.numbers().empty()) {
        cell.set_string_value(TextAt(column, row));
      } else {
        cell.set_number_value(column.numbers(row));
      }
    }
  }
  request.clear_columns();
  return request;
}

// As tritonclient would send the same cells. Numbers are FP32, which ONNX models take.
inference::ModelInferRequest ToTensors(const v1::PredictRequest& columns, int rows) {
  inference::ModelInferRequest tensors;
  tensors.set_model_name(columns.model());
  for (const v1::Column& column : columns.columns()) {
    auto& input = *tensors.add_inputs();
    input.set_name(column.name());
    input.set_datatype(column.numbers().empty() ? "BYTES" : "FP32");
    input.add_shape(rows);
    input.add_shape(1);
    std::string& raw = *tensors.add_raw_input_contents();
    for (const double number : column.numbers()) AppendRaw(static_cast<float>(number), raw);
    for (int row = 0; column.numbers().empty() && row < rows; ++row) {
      AppendRaw(static_cast<uint32_t>(TextAt(column, row).size()), raw);
      raw += TextAt(column, row);
    }
  }
  return tensors;
}

// ONNX Runtime's best form: the leading columns of numbers are one tensor, row by row.
inference::ModelInferRequest ToMatrix(v1::PredictRequest request, int rows) {
  auto& columns = *request.mutable_columns();
  const auto texts = std::ranges::find_if(columns, [](auto& one) { return one.numbers().empty(); });
  std::string matrix;
  for (int row = 0; row < rows; ++row) {
    for (auto column = columns.begin(); column != texts; ++column) {
      AppendRaw(static_cast<float>(column->numbers(row)), matrix);
    }
  }
  const int64_t width = texts - columns.begin();
  columns.erase(columns.begin() + 1, texts);
  inference::ModelInferRequest tensors = ToTensors(request, rows);
  tensors.mutable_inputs(0)->set_shape(1, width);
  tensors.set_raw_input_contents(0, matrix);
  return tensors;
}

absl::StatusOr<client::Load> MakeLoad() {
  const std::string model = absl::GetFlag(FLAGS_model);
  const size_t rows = absl::GetFlag(FLAGS_rows);
  ASSIGN_OR_RETURN(const auto tabserve, client::Client::Create({absl::GetFlag(FLAGS_tabserve)}));
  ASSIGN_OR_RETURN(const v1::GetModelResponse described, tabserve.GetModel(model));
  client::Load load{.in_flight = absl::GetFlag(FLAGS_in_flight),
                    .rate = absl::GetFlag(FLAGS_rate),
                    .seconds = absl::GetFlag(FLAGS_seconds),
                    .timeout = std::chrono::milliseconds(absl::GetFlag(FLAGS_timeout_ms))};
  ASSIGN_OR_RETURN(load.requests, client::MakeRequests({model}, {absl::GetFlag(FLAGS_data)},
                                                       described.contract(), rows));
  const std::string form = absl::GetFlag(FLAGS_form);
  if (form == "stream") load.method = client::kPredictStreamMethod;
  if (form == "tensors" || form == "matrix") load.method = kInferMethod;
  load.requests.resize(std::min(load.requests.size(), absl::GetFlag(FLAGS_most_requests)));
  for (std::string& request : load.requests) {
    v1::PredictRequest columns;
    columns.ParseFromString(request);
    if (form == "rows") request = ToRows(columns, rows).SerializeAsString();
    if (form == "tensors") request = ToTensors(columns, rows).SerializeAsString();
    if (form == "matrix") request = ToMatrix(columns, rows).SerializeAsString();
  }
  return load;
}

absl::Status SaveAnswer(const std::shared_ptr<grpc::Channel>& channel, const std::string& bytes) {
  inference::ModelInferRequest request;
  inference::ModelInferResponse response;
  request.ParseFromString(bytes);
  grpc::ClientContext context;
  RETURN_IF_ERROR(client::FromGrpc(
      inference::GRPCInferenceService::NewStub(channel)->ModelInfer(&context, request, &response)));
  if (response.raw_output_contents_size() != 2) return absl::InternalError("expected two outputs");
  return WriteFile(absl::GetFlag(FLAGS_answer_file), response.raw_output_contents(1));
}

double ServerSeconds() {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(absl::GetFlag(FLAGS_pid), &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

absl::Status Run() {
  ASSIGN_OR_RETURN(const client::Load load, MakeLoad());
  ASSIGN_OR_RETURN(const auto channel,
                   client::OpenChannel({.server = absl::GetFlag(FLAGS_server), .attempts = 1}));
  if (!absl::GetFlag(FLAGS_answer_file).empty()) {
    RETURN_IF_ERROR(SaveAnswer(channel, load.requests.front()));
  }
  for (int round = 0; round < absl::GetFlag(FLAGS_rounds); ++round) {
    const double before = ServerSeconds();
    const client::LoadReport report = client::RunLoad(channel, load);
    if (report.answered() == 0) return report.first_failure;
    absl::PrintF(
        R"({"answered": %d, "failures": %d, "seconds": %g, "cpu": %g, "p50": %g, "p99": %g})"
        "\n",
        report.answered(), report.failures, report.seconds,
        (ServerSeconds() - before) / static_cast<double>(report.answered()), report.Percentile(50),
        report.Percentile(99));
    std::fflush(stdout);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  return tabserve::ReportExit("send_load", tabserve::bench::Run());
}
