// The commands that use a trained model: predict, transform, evaluate, inspect and verify.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/csv/reader.h"

namespace tabserve {
struct LoadedArtifact;
}

namespace tabserve::cli {

struct ModelArguments {
  // An artifact, a version folder or a model folder.
  std::string model;
  std::string data;
  csv::Options reading;
  std::vector<std::string> keep;
  bool json = false;
};

absl::StatusOr<LoadedArtifact> LoadModel(const std::string& model);

absl::Status RunPredict(const ModelArguments& arguments);
absl::Status RunTransform(const ModelArguments& arguments);
absl::Status RunEvaluate(const ModelArguments& arguments);
absl::Status RunInspect(const ModelArguments& arguments);
absl::Status RunVerify(const ModelArguments& arguments);

}  // namespace tabserve::cli
