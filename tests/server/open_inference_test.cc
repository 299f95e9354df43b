#include <thread>

#include "tests/server/helpers.h"

namespace tabserve::testing {
namespace {

using inference::ModelInferRequest;
using InferenceStub = inference::GRPCInferenceService::Stub;

class OpenInference : public ServedToy {
 protected:
  // The toy request with one tensor replaced. It is raw unless `raw` is empty.
  static ModelInferRequest With(size_t rows, const std::string& tensor, const std::string& raw) {
    ModelInferRequest request = ToyTensors(rows);
    const auto input = Parsed<ModelInferRequest::InferInputTensor>(tensor);
    int position = 0;
    while (request.inputs(position).name() != input.name()) ++position;
    *request.mutable_inputs(position) = input;
    request.set_raw_input_contents(position, raw);
    if (raw.empty()) request.mutable_raw_input_contents()->DeleteSubrange(position, 1);
    return request;
  }

  std::string Probabilities(const ModelInferRequest& request) {
    return ValueOrThrow(connection_.Infer(request)).raw_output_contents(1);
  }
};

TEST_F(OpenInference, AnswersRawWithTheBitsOfPredict) {
  const v1::PredictResponse expected = ValueOrThrow(connection_.Predict(ToyColumns(30)));
  const auto response = ValueOrThrow(connection_.Infer(ToyTensors(30)));
  EXPECT_EQ(response.model_version(), "1");
  ASSERT_EQ(response.outputs_size(), 2);
  EXPECT_EQ(OneLine(response.outputs(0)),
            R"(name: "predict" datatype: "BYTES" shape: 30 shape: 1)");
  EXPECT_EQ(OneLine(response.outputs(1)),
            R"(name: "predict_proba" datatype: "FP64" shape: 30 shape: 2)");
  EXPECT_EQ(response.raw_output_contents(0), RawTexts(Listed(expected.labels())));
  EXPECT_EQ(response.raw_output_contents(1), RawNumbers(Listed(expected.probabilities())));
  EXPECT_THAT(ValueOrThrow(connection_.Infer(ToyTensors(0))).raw_output_contents(),
              ElementsAre("", ""));
}

TEST_F(OpenInference, TakesTheValue3InEveryNumericType) {
  const std::pair<const char*, std::string> forms[] = {
      {"'FP32'", RawNumbers<float>({3})},
      {"'FP16'", RawNumbers<uint16_t>({0x4200})},
      {"'BF16'", RawNumbers<uint16_t>({0x4040})},
      {"'INT8'", RawNumbers<int8_t>({3})},
      {"'INT16'", RawNumbers<int16_t>({3})},
      {"'INT32'", RawNumbers<int32_t>({3})},
      {"'INT64' shape: 1", RawNumbers<int64_t>({3})},
      {"'UINT8'", RawNumbers<uint8_t>({3})},
      {"'UINT16'", RawNumbers<uint16_t>({3})},
      {"'UINT32'", RawNumbers<uint32_t>({3})},
      {"'UINT64'", RawNumbers<uint64_t>({3})},
      {"'FP32' contents {fp32_contents: 3}", ""},
      {"'FP64' contents {fp64_contents: 3}", ""},
      {"'INT8' contents {int_contents: 3}", ""},
      {"'INT64' contents {int64_contents: 3}", ""},
      {"'UINT32' contents {uint_contents: 3}", ""},
      {"'UINT64' contents {uint64_contents: 3}", ""},
  };
  for (const char* column : {"income", "plan"}) {
    const std::string head = absl::StrCat("name: '", column, "' shape: 1 datatype: ");
    const std::string expected = Probabilities(With(1, head + "'FP64'", RawNumbers<double>({3})));
    EXPECT_NE(expected, Probabilities(ToyTensors(1)));
    for (const auto& [form, raw] : forms) {
      EXPECT_EQ(Probabilities(With(1, head + form, raw)), expected) << column << form;
    }
  }
}

TEST_F(OpenInference, ReadsPythonsNullsAsMissingUnlessTrained) {
  const auto response =
      ValueOrThrow(connection_.Infer(With(5, "name: 'city' datatype: 'BYTES' shape: 5",
                                          RawTexts({"Zürich", "", "None", "nan", "Oslo"}))));
  EXPECT_EQ(response.parameters().at("warnings").string_param(),
            "unknown_category in 'city': count 1, first row 4; "
            "missing_value in 'city': count 2, first row 1");
  const auto typed =
      With(1, "name: 'city' datatype: 'BYTES' shape: 1 contents {bytes_contents: 'Zürich'}", "");
  EXPECT_EQ(ValueOrThrow(connection_.Infer(typed)).parameters_size(), 0);
}

TEST_F(OpenInference, RefusesTensorsThatAreNotWhatTheySay) {
  const std::string three = RawNumbers<double>({1, 2, 3});
  const std::string texts = RawTexts({"Paris", "Paris", "Paris"});
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"name: 'age' datatype: 'FP64' shape: 3", three + "x", "3 FP64 elements"},
      {"name: 'age' datatype: 'FP64' shape: 3 contents {fp64_contents: 1}", "", "3 FP64 elements"},
      {"name: 'age' datatype: 'FP64' shape: 3 contents {int_contents: [1, 2, 3]}", "", "FP64"},
      {"name: 'age' datatype: 'FP64' shape: 2305843009213693955", three, "shape calls for"},
      {"name: 'age' datatype: 'FP64' shape: [1, 3]", three, "[N] or [N, 1]"},
      {"name: 'age' datatype: 'FP64' shape: -3", three, "[N] or [N, 1]"},
      {"name: 'age' datatype: 'DOUBLE' shape: 3", three, "'DOUBLE' is unknown"},
      {"name: 'city' datatype: 'BYTES' shape: 3", texts + "x", "3 BYTES elements"},
      {"name: 'city' datatype: 'BYTES' shape: 3", texts.substr(0, 20), "3 BYTES elements"},
      {"name: 'city' datatype: 'BYTES' shape: 3", std::string(12, '\xff'), "3 BYTES elements"},
      {"name: 'city' datatype: 'BYTES' shape: 3 "
       "parameters {key: 'content_type' value {string_param: 'pd_json'}}",
       texts, "pd_json"},
  };
  for (const auto& [tensor, raw, expected] : cases) {
    const absl::Status status = connection_.Infer(With(3, tensor, raw)).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    EXPECT_TRUE(FailsWith(status, expected));
  }
  ModelInferRequest request = ToyTensors(3);
  request.add_outputs()->set_name("proba");
  EXPECT_TRUE(FailsWith(connection_.Infer(request), "no output 'proba'", "'predict_proba'"));
  request.mutable_raw_input_contents()->RemoveLast();
  EXPECT_TRUE(FailsWith(connection_.Infer(request), "6 raw_input_contents for 7 inputs"));
}

TEST_F(OpenInference, ConcurrentRequestsEachGetTheirOwnRowsOutputsAndId) {
  const auto ask = [&](size_t rows, const char* output, size_t row_bytes) {
    ModelInferRequest request = ToyTensors(rows);
    request.add_outputs()->set_name(output);
    for (int i = 0; i < 50; ++i) {
      request.set_id(absl::StrCat(rows, "-", i));
      const auto response = connection_.Infer(request);
      ASSERT_OK(response);
      ASSERT_EQ(response->id(), request.id());
      ASSERT_EQ(response->outputs_size(), 1);
      ASSERT_EQ(response->outputs(0).name(), output);
      ASSERT_EQ(response->raw_output_contents(0).size(), rows * row_bytes);
    }
  };
  const std::jthread one(ask, 1, "predict_proba", 16);
  const std::jthread two(ask, 2, "predict", 7);
  const std::jthread five(ask, 5, "predict_proba", 16);
}

TEST_F(OpenInference, DescribesTheServerAndTheModel) {
  InferenceStub& stub = connection_.open_inference;
  EXPECT_TRUE(ValueOrThrow(Connection::Call(stub, &InferenceStub::ServerLive)).live());
  EXPECT_TRUE(ValueOrThrow(Connection::Call(stub, &InferenceStub::ServerReady)).ready());
  EXPECT_EQ(ValueOrThrow(Connection::Call(stub, &InferenceStub::ServerMetadata)).name(),
            "tabserve");
  const auto is_ready = [&](const char* request) {
    return ValueOrThrow(Connection::Call(stub, &InferenceStub::ModelReady,
                                         Parsed<inference::ModelReadyRequest>(request)))
        .ready();
  };
  EXPECT_TRUE(is_ready("name: 'toy' version: '1'"));
  EXPECT_FALSE(is_ready("name: 'toy' version: 'latest'"));
  EXPECT_FALSE(is_ready("name: 'other'"));

  const auto model = ValueOrThrow(Connection::Call(
      stub, &InferenceStub::ModelMetadata, Parsed<inference::ModelMetadataRequest>("name: 'toy'")));
  EXPECT_THAT(model.versions(), ElementsAre("1"));
  EXPECT_EQ(OneLine(model.inputs(2)), R"(name: "city" datatype: "BYTES" shape: -1 shape: 1)");
  EXPECT_EQ(OneLine(model.outputs(1)),
            R"(name: "predict_proba" datatype: "FP64" shape: -1 shape: 2)");
}

}  // namespace
}  // namespace tabserve::testing
