// Runs the penguins model in this process on one bird, and prints the label and probabilities.
#include <iostream>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"

#include "tabserve/runtime/artifact/artifact.h"

namespace {

absl::StatusOr<tabserve::Predictions> Predict(const tabserve::Predictor& predictor) {
  const std::map<std::string, std::string> texts = {{"island", "Dream"}, {"sex", "male"}};
  const std::map<std::string, double> numbers = {
      {"bill_length_mm", 50.2}, {"bill_depth_mm", 18.9}, {"body_mass_g", 3700}};

  // A program that predicts often keeps one of each of these for every thread.
  tabserve::Batch batch;
  tabserve::Workspace workspace;
  tabserve::Predictions predictions;

  // Every cell must be set, so go by the contract's columns.
  const auto columns = predictor.contract().columns();
  batch.Reset(predictor.contract(), /*rows=*/1);
  for (int column = 0; column < std::ssize(columns); ++column) {
    const std::string& name = columns[column].name;
    if (texts.contains(name)) {
      batch.SetText(column, /*row=*/0, texts.at(name));
    } else if (numbers.contains(name)) {
      batch.SetNumber(column, /*row=*/0, numbers.at(name));
    } else {
      batch.SetNull(column, /*row=*/0);
    }
  }
  batch.Finish();

  predictor.Predict(batch, workspace, predictions);
  if (batch.findings().refused()) {
    return batch.findings().Refusal([](size_t row) { return absl::StrCat("row ", row); });
  }
  return predictions;
}

int Fail(const absl::Status& status) {
  std::cerr << status << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: embed_model models/penguins/1/model.tabserve\n";
    return 2;
  }
  const absl::StatusOr<tabserve::LoadedArtifact> artifact = tabserve::LoadArtifact(argv[1]);
  if (!artifact.ok()) return Fail(artifact.status());
  const absl::StatusOr<tabserve::Predictions> answers = Predict(artifact->predictor);
  if (!answers.ok()) return Fail(answers.status());

  std::cout.precision(17);
  if (!answers->labels.empty()) std::cout << artifact->predictor.classes()[answers->labels[0]];
  for (const double output : answers->outputs) std::cout << "," << output;
  std::cout << "\n";
}
