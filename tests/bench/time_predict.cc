// time_predict ARTIFACT DATA.csv predict|transform THREADS [ROWS_PER_CALL]
//
// Prints the seconds that the best of several passes over the table takes, in process. Reading the
// file and turning its text into codes are not timed: peers are given arrays too.

#include <algorithm>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/csv/reader.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/files/model_input.h"
#include "tabserve/v1/artifact.pb.h"
#include "tests/bench/best_seconds.h"

namespace tabserve {
namespace {

absl::Status Run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4) return InputError("see the top of time_predict.cc for the arguments");
  ASSIGN_OR_RETURN(LoadedArtifact artifact, LoadArtifact(arguments[0]));
  Predictor& predictor = artifact.predictor;
  const bool transform = arguments[2] == "transform";
  if (transform) {
    ASSIGN_OR_RETURN(predictor, Predictor::CreateForTransform(artifact.contents->pipeline()));
  }
  csv::TypeHints hints;
  for (const auto& column : predictor.contract().columns()) hints.types[column.name] = column.type;
  ASSIGN_OR_RETURN(const csv::LoadedTable loaded, csv::ReadTable(arguments[1], {}, hints));

  const size_t rows = loaded.table.rows;
  const size_t threads = std::stoul(arguments[3]);
  const size_t rows_per_call =
      arguments.size() > 4 ? std::stoul(arguments[4]) : (rows + threads - 1) / threads;
  std::vector<Table> slices;
  for (size_t row = 0; row < rows; row += rows_per_call) {
    slices.push_back(SliceTable(loaded.table, row, std::min(rows, row + rows_per_call)));
  }
  std::vector<Batch> batches(slices.size());
  for (size_t i = 0; i < slices.size(); ++i) batches[i].Fill(predictor.contract(), slices[i]);

  std::vector<Workspace> workspaces(threads);
  std::vector<Predictions> predictions(threads);
  const auto run_share = [&](size_t thread) {
    for (size_t i = thread; i < batches.size(); i += threads) {
      if (transform) {
        predictor.Transform(batches[i], workspaces[thread], [](const Program::Results&) {});
      } else {
        predictor.Predict(batches[i], workspaces[thread], predictions[thread]);
      }
    }
  };
  std::printf("%.9f\n", BestSeconds([&] {
                std::vector<std::jthread> others;
                for (size_t thread = 1; thread < threads; ++thread) {
                  others.emplace_back(run_share, thread);
                }
                run_share(0);
              }));
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabserve

int main(int argc, char** argv) {
  return tabserve::ReportExit("time_predict", tabserve::Run({argv + 1, argv + argc}));
}
