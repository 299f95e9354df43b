#include "absl/strings/str_cat.h"

#include "tabserve/runtime/artifact/artifact.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/process.h"
#include "tests/support/toy_model.h"

namespace tabserve::testing {
namespace {

// Between them, they hold every kind of fitted step but those of the toy model.
constexpr const char* kPipelines[] = {
    "[one_hot_encoder, min_max_scaler, polynomial_features, {select_k_best: {k: 3}}, ridge]",
    "[ordinal_encoder, iterative_imputer, {k_bins_discretizer: {n_bins: 2}}, logistic_regression]",
    "[target_encoder, {gradient_boosting: {n_estimators: 2, min_child_samples: 2}}]",
    "[drop_missing_rows, {random_forest: {n_estimators: 2}}]",
    "[one_hot_encoder, knn_imputer, standard_scaler, svc]",
    "[one_hot_encoder, {function_transformer: {func: log1p}}, k_neighbors]",
    R"(
  - derive: {ratio: log1p(x) / (z + 1)}
  - regex_extract: {column: name, pattern: '^(\w+)', output: title}
  - datetime_parts: {column: [day], parts: [weekday, holiday], holidays: [2024-05-20]}
  - column_transformer:
      - {name: num, select: number, steps: [simple_imputer]}
      - {name: cat, select: category, steps: [{simple_imputer: {strategy: constant}}]}
  - decision_tree)",
};

std::string Table() {
  std::string csv = "x,z,kind,name,day,y\n";
  for (int row = 0; row < 24; ++row) {
    absl::StrAppend(&csv, row * 7 % 24, ",", row % 5, ",", row % 3 == 0 ? "red" : "blue", ",Mr. N",
                    row, ",2024-05-", 10 + row % 20, ",", row % 4 < 2 ? "up" : "down", "\n");
  }
  return csv;
}

fitted::Artifact Trained(const std::string& pipeline) {
  const TempFolder folder;
  const bool derives = pipeline.find("derive") != std::string::npos;
  const std::string spec =
      absl::StrCat("name: m\ntarget: y\ncv: {kind: none}\nholdout: {fraction: 0}\n",
                   derives ? "types: {name: text}" : "drop: [name, day]", "\npipeline: ", pipeline);
  const Outcome outcome = RunTabserve({"train", folder.Write("m.yaml", spec), "--data",
                                       folder.Write("m.csv", Table()), "--models", folder.path()});
  Require(outcome.exit_status == 0, ("a seed trains: " + outcome.err).c_str());
  return *LoadArtifact(folder / "m/1/model.tabserve").value().contents;
}

}  // namespace

std::vector<std::string> FuzzSeeds() {
  std::vector<std::string> seeds = {FileBytes(ToyModel()), ToyModel().SerializeAsString()};
  for (const char* pipeline : kPipelines) {
    // These two would be most of the bytes, and changes to them reach little.
    fitted::Artifact artifact = Trained(pipeline);
    artifact.clear_lineage();
    artifact.clear_self_test();
    seeds.push_back(artifact.SerializeAsString());
  }
  return seeds;
}

}  // namespace tabserve::testing
