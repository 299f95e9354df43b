// time_peer onnx|lightgbm|xgboost|treelite MODEL ROWS COLUMNS ROWS_PER_CALL ANSWERS
//
// Prints the seconds that the best of several passes over ROWS takes, through a peer's C API and on
// one thread. ROWS is a row-major matrix of float32. ANSWERS gets each row's probability of the
// second class, as a double. Whatever a peer lets a caller prepare is prepared before the clock
// starts.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "LightGBM/c_api.h"
#include "onnxruntime_cxx_api.h"
#include "treelite/c_api.h"
#include "xgboost/c_api.h"

#include "tests/bench/best_seconds.h"

namespace tabserve::bench {
namespace {

struct Job {
  const char* model;
  int columns;
  int rows_per_call;
  std::vector<float> cells;
  std::vector<double> answers;

  size_t calls() const { return answers.size() / rows_per_call; }
  size_t cells_per_call() const { return size_t{1} * rows_per_call * columns; }

  // Keeps the last of the `width` numbers that each row of a call was given.
  template <typename Number>
  void Keep(size_t call, const Number* numbers, size_t width) {
    for (size_t row = 0; row < rows_per_call; ++row) {
      answers[call * rows_per_call + row] = numbers[(row + 1) * width - 1];
    }
  }

  template <typename Predict>
  double Time(Predict predict) const {
    return BestSeconds([&] {
      for (size_t call = 0; call < calls(); ++call) predict(call);
    });
  }
};

void Check(int status, const char* (*last_error)()) {
  if (status == 0) return;
  std::fprintf(stderr, "%s\n", last_error());
  std::quick_exit(1);
}

double TimeOnnx(Job& job) {
  const Ort::Env environment(ORT_LOGGING_LEVEL_ERROR);
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1);
  Ort::Session session(environment, job.model, options);
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const auto tensor = [&](float* cells, int64_t width) {
    const std::array<int64_t, 2> shape = {job.rows_per_call, width};
    return Ort::Value::CreateTensor(memory, cells, shape[0] * width, shape.data(), shape.size());
  };
  std::vector<Ort::Value> inputs;
  inputs.reserve(job.calls());
  for (size_t call = 0; call < job.calls(); ++call) {
    inputs.push_back(tensor(&job.cells[call * job.cells_per_call()], job.columns));
  }
  std::vector<float> probabilities(size_t{2} * job.rows_per_call);
  Ort::Value output = tensor(probabilities.data(), 2);
  const Ort::RunOptions run_options;
  const char* input_name = "x";
  const char* output_name = "probabilities";
  return job.Time([&](size_t call) {
    session.Run(run_options, &input_name, &inputs[call], 1, &output_name, &output, 1);
    job.Keep(call, probabilities.data(), 2);
  });
}

double TimeLightGbm(Job& job) {
  const auto check = [](int status) { Check(status, LGBM_GetLastError); };
  const char* settings = "num_threads=1";
  BoosterHandle booster = nullptr;
  FastConfigHandle single_row = nullptr;
  int rounds = 0;
  check(LGBM_BoosterCreateFromModelfile(job.model, &rounds, &booster));
  check(LGBM_BoosterPredictForMatSingleRowFastInit(booster, C_API_PREDICT_NORMAL, 0, -1,
                                                   C_API_DTYPE_FLOAT32, job.columns, settings,
                                                   &single_row));
  return job.Time([&](size_t call) {
    const float* cells = &job.cells[call * job.cells_per_call()];
    double* answers = &job.answers[call * job.rows_per_call];
    int64_t count = 0;
    check(job.rows_per_call == 1
              ? LGBM_BoosterPredictForMatSingleRowFast(single_row, cells, &count, answers)
              : LGBM_BoosterPredictForMat(booster, cells, C_API_DTYPE_FLOAT32, job.rows_per_call,
                                          job.columns, 1, C_API_PREDICT_NORMAL, 0, -1, settings,
                                          &count, answers));
  });
}

double TimeXgboost(Job& job) {
  const auto check = [](int status) { Check(status, XGBGetLastError); };
  BoosterHandle booster = nullptr;
  DMatrixHandle proxy = nullptr;
  check(XGBoosterCreate(nullptr, 0, &booster));
  check(XGBoosterLoadModel(booster, job.model));
  check(XGBoosterSetParam(booster, "nthread", "1"));
  check(XGProxyDMatrixCreate(&proxy));
  std::vector<std::string> arrays;
  for (size_t call = 0; call < job.calls(); ++call) {
    std::ostringstream array;
    array << R"({"version":3,"typestr":"<f4","data":[)"
          << reinterpret_cast<uintptr_t>(&job.cells[call * job.cells_per_call()])
          << R"(,true],"shape":[)" << job.rows_per_call << "," << job.columns << "]}";
    arrays.push_back(array.str());
  }
  const char* settings =
      R"({"type":0,"iteration_begin":0,"iteration_end":0,"strict_shape":false,"missing":NaN})";
  return job.Time([&](size_t call) {
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* probabilities = nullptr;
    check(XGBoosterPredictFromDense(booster, arrays[call].c_str(), settings, proxy, &shape,
                                    &dimensions, &probabilities));
    job.Keep(call, probabilities, 1);
  });
}

// A model takes and gives the type of its thresholds.
template <typename Number>
double TimeTreelite(Job& job, TreeliteModelHandle model, const char* type) {
  const auto check = [](int status) { Check(status, TreeliteGetLastError); };
  TreeliteGTILConfigHandle settings = nullptr;
  check(TreeliteGTILParseConfig(R"({"predict_type":"default","nthread":1})", &settings));
  const uint64_t* shape = nullptr;
  uint64_t dimensions = 0;
  check(TreeliteGTILGetOutputShape(model, job.rows_per_call, settings, &shape, &dimensions));
  const size_t width = shape[dimensions - 1];
  const std::vector<Number> cells(job.cells.begin(), job.cells.end());
  std::vector<Number> probabilities(width * job.rows_per_call);
  return job.Time([&](size_t call) {
    check(TreeliteGTILPredict(model, &cells[call * job.cells_per_call()], type, job.rows_per_call,
                              probabilities.data(), settings));
    job.Keep(call, probabilities.data(), width);
  });
}

double TimeTreelite(Job& job) {
  TreeliteModelHandle model = nullptr;
  const char* type = nullptr;
  Check(TreeliteDeserializeModelFromFile(job.model, &model), TreeliteGetLastError);
  Check(TreeliteGetInputType(model, &type), TreeliteGetLastError);
  return std::string(type) == "float32" ? TimeTreelite<float>(job, model, "float32")
                                        : TimeTreelite<double>(job, model, "float64");
}

}  // namespace
}  // namespace tabserve::bench

int main(int argc, char** argv) {
  namespace bench = tabserve::bench;
  if (argc != 7) return 2;
  bench::Job job{argv[2], std::stoi(argv[4]), std::stoi(argv[5])};
  const auto bytes = static_cast<std::streamsize>(std::filesystem::file_size(argv[3]));
  job.cells.resize(bytes / sizeof(float));
  job.answers.resize(job.cells.size() / job.columns);
  std::ifstream(argv[3], std::ios::binary).read(reinterpret_cast<char*>(job.cells.data()), bytes);

  const std::string peer = argv[1];
  std::printf("%.9f\n", peer == "onnx"       ? bench::TimeOnnx(job)
                        : peer == "lightgbm" ? bench::TimeLightGbm(job)
                        : peer == "xgboost"  ? bench::TimeXgboost(job)
                                             : bench::TimeTreelite(job));
  std::ofstream(argv[6], std::ios::binary)
      .write(reinterpret_cast<const char*>(job.answers.data()),
             static_cast<std::streamsize>(job.answers.size() * sizeof(double)));
}
