#include "tabserve/report/inspection.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/base/text_table.h"
#include "tabserve/report/summary.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

// Past this, a step's learned values are too many for anyone to read.
constexpr size_t kMostLearnedBytes = 1 << 20;
constexpr size_t kMostLines = 40;

// Learned arrays that have one entry for each input feature, or one run of those for each class.
constexpr absl::string_view kPerFeature[] = {
    "coefficients", "fill_categories", "fill_numbers", "initial", "kept",  "mean",
    "offset",       "p_values",        "ranks",        "scale",   "scores"};

Json LearnedJson(const google::protobuf::Message& fitted) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  if (fitted.ByteSizeLong() > kMostLearnedBytes ||
      !google::protobuf::util::MessageToJsonString(fitted, &text, options).ok()) {
    return {{"bytes", fitted.ByteSizeLong()}};
  }
  return Json::parse(text);
}

// Appends the step, or the steps in its branches, to `steps`, and returns the fields that it makes.
absl::StatusOr<Schema> DescribeStep(const fitted::Step& step, const Schema& input, Plan& plan,
                                    Json& steps) {
  for (const auto& branch : step.column_transformer().branches()) {
    Schema fields;
    for (const int position : branch.fields()) fields.push_back(input[position]);
    for (const fitted::Step& inner : branch.steps()) {
      ASSIGN_OR_RETURN(fields, DescribeStep(inner, fields, plan, steps));
    }
  }
  if (!step.has_column_transformer()) {
    const auto* kind = fitted::Step::descriptor()->FindFieldByNumber(step.kind_case());
    steps.push_back({{"name", step.name()},
                     {"kind", kind->name()},
                     {"holds_training_rows", step.has_knn_imputer() ||
                                                 step.support_vector_model().has_support() ||
                                                 step.has_neighbors_model()},
                     {"inputs", FeatureNames(input)},
                     {"learned", LearnedJson(step.GetReflection()->GetMessage(step, kind))}});
  }
  return PlanStep(step, input, plan);
}

std::string ContractText(const Json& contract) {
  TextTable table(4);
  table.AddRow({"column", "type", "nulls", "seen in training"});
  for (const Json& column : contract["columns"]) {
    std::string seen;
    if (column.contains("range"))
      seen = absl::StrCat(JsonText(column["range"][0]), " to ", JsonText(column["range"][1]));
    if (column.contains("unit"))
      absl::StrAppend(&seen, ", in ", Printable(column["unit"].get<std::string>()));
    if (column.contains("categories")) {
      seen = QuoteList(column["categories"].get<std::vector<std::string>>(), 5) +
             (column["takes_unknown"] == true ? "" : "; others are refused");
    }
    table.AddRow({column["name"], column["type"],
                  column["takes_nulls"] == true ? "taken" : "refused", seen});
  }
  const auto ignored = contract["ignored_columns"].get<std::vector<std::string>>();
  return absl::StrCat("\nContract\n", table.Render(2),
                      ignored.empty()
                          ? ""
                          : absl::StrCat("  Accepted and ignored: ", QuoteList(ignored, 20), "\n"));
}

std::string StepText(const Json& step, const Json& classes) {
  const Json& inputs = step["inputs"];
  std::vector<std::vector<std::string>> rows(std::min(inputs.size(), kMostLines) + 1, {"feature"});
  for (size_t i = 1; i < rows.size(); ++i) rows[i][0] = inputs[i - 1];
  TextTable others(2);
  for (const auto& [key, values] : step["learned"].items()) {
    if (std::ranges::count(kPerFeature, key) == 0 || inputs.empty() ||
        values.size() % inputs.size() != 0) {
      others.AddRow({key, Printable(JsonText(values, -1), 80)});
      continue;
    }
    const size_t runs = values.size() / inputs.size();
    for (size_t run = 0; run < runs; ++run) {
      rows[0].push_back(runs > 1 && runs == classes.size() ? ValueText(classes[run]) : key);
      for (size_t i = 1; i < rows.size(); ++i)
        rows[i].push_back(ValueText(values[run * inputs.size() + i - 1]));
    }
  }
  TextTable by_feature;
  const bool has_values = rows[0].size() > 1;
  for (auto& row : rows) by_feature.AddRow(std::move(row));
  return absl::StrCat(
      "\n", Printable(ValueText(step["name"]), 200), " (", ValueText(step["kind"]), ", ",
      Counted(inputs.size(), "input"), ")\n",
      step["holds_training_rows"] == true ? "  This step holds rows of the training data.\n" : "",
      has_values ? by_feature.Render(2) : "",
      has_values && inputs.size() > kMostLines ? "  and more, which --json shows\n" : "",
      others.Render(2));
}

std::string LineageText(const Json& lineage) {
  TextTable importances;
  size_t shown = 0;
  const Json ranked = lineage.value("importances", Json());
  for (const auto& [feature, importance] : ranked.items()) {
    if (++shown <= 10) importances.AddRow({feature, ValueText(importance)});
  }
  TextTable table(2);
  for (const char* key :
       {"data", "best_params", "git_commit", "imported_from", "agreement", "build"}) {
    const Json facts = lineage.value(key, Json());
    for (const auto& [name, value] : facts.items()) {
      if (!value.empty())
        table.AddRow({name.empty() ? key : absl::StrCat(key, ".", name), ValueText(value)});
    }
  }
  const Json warnings = lineage.value("warnings", Json());
  for (const Json& warning : warnings) table.AddRow({"warning", ValueText(warning)});
  return absl::StrCat(shown > 0 ? "\nMost important features\n" : "", importances.Render(2),
                      "\nLineage\n", table.Render(2));
}

}  // namespace

absl::StatusOr<Json> Inspect(const LoadedArtifact& artifact) {
  const Predictor& predictor = artifact.predictor;
  const fitted::Pipeline& pipeline = artifact.contents->pipeline();
  Schema fields = predictor.contract().Fields();
  Plan plan(fields);
  Json steps = Json::array();
  for (const fitted::Step& step : pipeline.steps()) {
    ASSIGN_OR_RETURN(fields, DescribeStep(step, fields, plan, steps));
  }
  RETURN_IF_ERROR(DescribeStep(pipeline.model(), fields, plan, steps).status());

  Json contract = DescribeContract(predictor.contract());
  for (size_t i = 0; i < contract["columns"].size(); ++i) {
    const Contract::Column& column = predictor.contract().columns()[i];
    if (column.type == ColumnType::kCategory)
      contract["columns"][i]["categories"] = *column.categories.values();
  }
  const std::vector<std::string> classes(predictor.classes().begin(), predictor.classes().end());
  return Json{{"name", artifact.contents->name()},
              {"sha256", artifact.sha256},
              {"target", artifact.contents->target()},
              {"task", classes.empty() ? "regression" : "classification"},
              {"classes", classes},
              {"positive_class",
               predictor.positive_class() ? Json(classes[*predictor.positive_class()]) : Json()},
              {"threshold", predictor.threshold() ? Json(*predictor.threshold()) : Json()},
              {"holds_training_rows",
               std::ranges::any_of(
                   steps, [](const Json& step) { return step["holds_training_rows"] == true; })},
              {"contract", std::move(contract)},
              {"features", FeatureNames(predictor.features())},
              {"steps", std::move(steps)},
              {"output", LearnedJson(pipeline.output())},
              {"lineage", LineageOf(*artifact.contents)}};
}

std::string InspectionText(const Json& inspection) {
  TextTable overview(2);
  for (const char* key :
       {"name", "sha256", "target", "task", "classes", "positive_class", "threshold"}) {
    if (!inspection[key].empty()) overview.AddRow({key, ValueText(inspection[key])});
  }
  std::string text = overview.Render() + ContractText(inspection["contract"]);
  for (const Json& step : inspection["steps"]) text += StepText(step, inspection["classes"]);
  return text + LineageText(inspection["lineage"]);
}

}  // namespace tabserve
