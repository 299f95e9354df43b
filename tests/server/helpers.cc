#include "tests/server/helpers.h"

#include <cmath>
#include <filesystem>
#include <fstream>

#include "absl/strings/ascii.h"
#include "grpcpp/create_channel.h"

namespace tabserve::testing {
namespace {

std::shared_ptr<grpc::Channel> OwnChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
    grpc::ChannelArguments arguments) {
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

double ToyAge(size_t row) { return static_cast<double>(20 + row % 41); }
int64_t ToyIncome(size_t row) { return static_cast<int64_t>(row * 37 % 1000); }

void ReplaceOrThrow(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::create_directories(path.parent_path());
  const std::string draft = path.string() + ".new";
  std::ofstream(draft, std::ios::binary) << bytes;
  std::filesystem::rename(draft, path);
}

}  // namespace

std::string OneLine(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  if (!printer.PrintToString(message, &text)) throw std::logic_error("cannot print a message");
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

Connection::Connection(const std::string& address,
                       const std::shared_ptr<grpc::ChannelCredentials>& credentials,
                       grpc::ChannelArguments arguments)
    : channel(OwnChannel(address, credentials, arguments)) {}

absl::StatusOr<v1::PredictResponse> Connection::Predict(const v1::PredictRequest& request) {
  return Call(prediction, &v1::PredictionService::Stub::Predict, request);
}

absl::StatusOr<inference::ModelInferResponse> Connection::Infer(
    const inference::ModelInferRequest& request) {
  return Call(open_inference, &inference::GRPCInferenceService::Stub::ModelInfer, request);
}

absl::StatusOr<v1::GetModelResponse> Connection::GetModel(const std::string& model,
                                                          int64_t version) {
  v1::GetModelRequest request;
  request.set_model(model);
  request.set_version(version);
  return Call(prediction, &v1::PredictionService::Stub::GetModel, request);
}

absl::StatusOr<Health::ServingStatus> Connection::Check(const std::string& service) {
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(service);
  ASSIGN_OR_RETURN(const Health response,
                   Call(health, &grpc::health::v1::Health::Stub::Check, request));
  return response.status();
}

int64_t Connection::AnsweringVersion(const std::string& id) {
  v1::PredictRequest request = ToyColumns(1);
  request.set_id(id);
  return Predict(request).value_or(v1::PredictResponse()).version();
}

ToyRepository::ToyRepository() {
  Add(1);
  Route("live: 1");
}

void ToyRepository::Put(int version, const std::string& bytes) const {
  ReplaceOrThrow(folder_ / absl::StrCat("toy/", version, "/model.tabserve"), bytes);
}

void ToyRepository::Route(const std::string& yaml) const {
  ReplaceOrThrow(folder_ / "toy/routing.yaml", yaml);
}

v1::Column& ColumnOf(v1::PredictRequest& request, const std::string& name) {
  for (v1::Column& column : *request.mutable_columns()) {
    if (column.name() == name) return column;
  }
  v1::Column& column = *request.add_columns();
  column.set_name(name);
  return column;
}

google::protobuf::Value& CellOf(v1::PredictRequest& request, int row, const std::string& name) {
  return (*request.mutable_rows(row)->mutable_fields())[name];
}

v1::PredictRequest ToyColumns(size_t rows) {
  v1::PredictRequest request;
  request.set_model("toy");
  // Not in the contract's order.
  v1::Column& city = ColumnOf(request, "city");
  v1::Column& income = ColumnOf(request, "income");
  v1::Column& note = ColumnOf(request, "note");
  v1::Column& age = ColumnOf(request, "age");
  v1::Column& joined = ColumnOf(request, "joined");
  v1::Column& member = ColumnOf(request, "member");
  v1::Column& plan = ColumnOf(request, "plan");
  for (size_t row = 0; row < rows; ++row) {
    age.add_numbers(ToyAge(row));
    income.add_integers(ToyIncome(row));
    city.add_texts(row % 5 < 3 ? "Paris" : "Zürich");
    plan.add_integers(static_cast<int64_t>(1 + row % 3));
    member.add_booleans(row % 2 == 1);
    joined.add_texts("2024-05-31");
    note.add_texts("hello");
  }
  return request;
}

double ToyProbability(size_t row, int version) {
  const double score = version - 1 + 0.01 * ToyAge(row) - 0.002 * ToyIncome(row) +
                       (row % 5 < 3 ? 0.1 : 0.2) + 0.4 + 0.1 * (row % 3) + 0.7 * (row % 2);
  return 1 / (1 + std::exp(-score));
}

v1::PredictRequest ToyRows(size_t rows) {
  v1::PredictRequest request;
  request.set_model("toy");
  const v1::PredictRequest table = ToyColumns(rows);
  for (int row = 0; row < rows; ++row) {
    request.add_rows();
    for (const v1::Column& column : table.columns()) {
      google::protobuf::Value& cell = CellOf(request, row, column.name());
      if (column.numbers_size() > 0) cell.set_number_value(column.numbers(row));
      if (column.integers_size() > 0) cell.set_number_value(column.integers(row));
      if (column.booleans_size() > 0) cell.set_bool_value(column.booleans(row));
      if (column.texts_size() > 0) cell.set_string_value(column.texts(row));
    }
  }
  return request;
}

std::string RawTexts(const std::vector<std::string>& texts) {
  std::string raw;
  for (const std::string& text : texts) {
    raw += RawNumbers(std::vector{static_cast<uint32_t>(text.size())}) + text;
  }
  return raw;
}

inference::ModelInferRequest AsTensors(const v1::PredictRequest& request) {
  inference::ModelInferRequest tensors;
  tensors.set_model_name(request.model());
  for (const v1::Column& column : request.columns()) {
    const auto add = [&](const char* datatype, int rows, const std::string& raw) {
      if (rows == 0) return;
      auto& input = *tensors.add_inputs();
      input.set_name(column.name());
      input.set_datatype(datatype);
      input.add_shape(rows);
      tensors.add_raw_input_contents(raw);
    };
    add("FP64", column.numbers_size(), RawNumbers(Listed(column.numbers())));
    add("INT64", column.integers_size(), RawNumbers(Listed(column.integers())));
    add("BOOL", column.booleans_size(), {column.booleans().begin(), column.booleans().end()});
    add("BYTES", column.texts_size(), RawTexts(Listed(column.texts())));
  }
  return tensors;
}

inference::ModelInferRequest ToyTensors(size_t rows) { return AsTensors(ToyColumns(rows)); }

}  // namespace tabserve::testing
