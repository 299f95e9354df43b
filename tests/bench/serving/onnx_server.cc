// onnx_server MODEL.onnx
//
// The least that serves ONNX Runtime over the Open Inference Protocol: no contract, no metrics.
// Inputs are raw tensors in the model's order, FP32 [N,F] or BYTES [N,1], and the outputs are the
// label and the probabilities.

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "google/protobuf/arena.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "inference/open_inference.pb.h"
#include "onnxruntime_cxx_api.h"

#include "tests/bench/serving/yardstick.h"

namespace tabserve::bench {
namespace {

using Request = inference::ModelInferRequest;
using Response = inference::ModelInferResponse;

Ort::SessionOptions OneThread() {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1);
  options.SetGraphOptimizationLevel(ORT_ENABLE_ALL);
  return options;
}

std::vector<const char*> Pointers(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

template <typename T>
void AddOutput(const char* name, const char* type, const Ort::Value& tensor, Response& response) {
  const auto facts = tensor.GetTensorTypeAndShapeInfo();
  auto& output = *response.add_outputs();
  output.set_name(name);
  output.set_datatype(type);
  for (const int64_t size : facts.GetShape()) output.add_shape(size);
  response.add_raw_output_contents(tensor.GetTensorRawData(), facts.GetElementCount() * sizeof(T));
}

class Model {
 public:
  explicit Model(const char* path) : session_(environment_, path, OneThread()) {}

  grpc::Status Answer(grpc::ByteBuffer& in, grpc::ByteBuffer& out) {
    google::protobuf::Arena arena(arena_block_.data(), arena_block_.size());
    auto& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
    auto& response = *google::protobuf::Arena::CreateMessage<Response>(&arena);
    if (!grpc::SerializationTraits<Request>::Deserialize(&in, &request).ok() ||
        request.inputs_size() != inputs_.size() ||
        request.raw_input_contents_size() != inputs_.size()) {
      return {grpc::StatusCode::INVALID_ARGUMENT, "not the model's inputs"};
    }
    std::vector<Ort::Value> tensors;
    tensors.reserve(inputs_.size());
    for (int i = 0; i < request.inputs_size(); ++i) {
      tensors.push_back(ToTensor(request.inputs(i), *request.mutable_raw_input_contents(i)));
    }
    const std::vector<Ort::Value> results =
        session_.Run(Ort::RunOptions{nullptr}, inputs_.data(), tensors.data(), tensors.size(),
                     outputs_.data(), outputs_.size());
    response.set_model_name(request.model_name());
    AddOutput<int64_t>("predict", "INT64", results[0], response);
    AddOutput<float>("predict_proba", "FP32", results[1], response);
    bool owns_buffer = false;
    return grpc::SerializationTraits<Response>::Serialize(response, &out, &owns_buffer);
  }

 private:
  Ort::Value ToTensor(const Request::InferInputTensor& input, std::string& raw) {
    const std::array<int64_t, 2> shape = {input.shape(0), input.shape(1)};
    if (input.datatype() == "FP32") {
      return Ort::Value::CreateTensor(memory_, raw.data(), raw.size(), shape.data(), shape.size(),
                                      ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
    }
    Ort::Value tensor = Ort::Value::CreateTensor(allocator_, shape.data(), shape.size(),
                                                 ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
    const char* next = raw.data();
    for (int64_t row = 0; row < shape[0]; ++row) {
      uint32_t length = 0;
      std::memcpy(&length, next, sizeof(length));
      next += sizeof(length);
      std::memcpy(tensor.GetResizedStringTensorElementBuffer(row, length), next, length);
      next += length;
    }
    return tensor;
  }

  Ort::Env environment_{ORT_LOGGING_LEVEL_ERROR};
  Ort::Session session_;
  Ort::AllocatorWithDefaultOptions allocator_;
  const Ort::MemoryInfo memory_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const std::vector<std::string> input_names_ = session_.GetInputNames();
  const std::vector<std::string> output_names_ = session_.GetOutputNames();
  const std::vector<const char*> inputs_ = Pointers(input_names_);
  const std::vector<const char*> outputs_ = Pointers(output_names_);
  std::vector<char> arena_block_ = std::vector<char>(64 << 10);
};

}  // namespace
}  // namespace tabserve::bench

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  tabserve::bench::Model model(argv[1]);
  tabserve::bench::Serve(tabserve::bench::kInferMethod, [&](auto& request, auto& response) {
    return model.Answer(request, response);
  });
}
