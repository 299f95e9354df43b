#include "tabserve/train/seal/metadata.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nlohmann/json.hpp"

#include "tabserve/runtime/contract/contract.h"
#include "tabserve/runtime/contract/datetime.h"
#include "tabserve/train/scores/bootstrap.h"
#include "tabserve/train/seal/build_facts.h"
#include "tabserve/train/training/training.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

Json OrNull(std::optional<double> value) {
  return value && std::isfinite(*value) ? Json(*value) : Json();
}

// Weighted counts are whole numbers unless there are weights.
Json CountJson(double count) {
  return count == std::trunc(count) && count < 0x1p53 ? Json(static_cast<int64_t>(count))
                                                      : Json(count);
}

Json ScoresJson(const ScoredRows& rows, const Task& task, std::span<const Score* const> scores) {
  Scorer scorer(rows, task);
  Json json = Json::object();
  for (const Score* score : scores) json[std::string(score->name)] = OrNull(score->Of(scorer));
  return json;
}

Json FoldsJson(const std::vector<FoldResult>& folds, const Validation& validation) {
  Json json = Json::object();
  for (size_t i = 0; !folds.empty() && i < validation.scoring().size(); ++i) {
    const ScoreSummary summary = Summarize(folds, i);
    Json values = Json::array();
    for (const double value : summary.folds) values.push_back(OrNull(value));
    json[std::string(validation.scoring()[i]->name)] = {
        {"mean", OrNull(summary.mean)},
        {"std", OrNull(summary.spread)},
        {"folds", std::move(values)},
        {"baseline", OrNull(Summarize(validation.baseline(), i).mean)}};
  }
  return json;
}

void DescribeClasses(const ScoredRows& rows, const Task& task, Json& json) {
  Scorer scorer(rows, task);
  const Confusion& confusion = scorer.confusion();
  Json matrix = Json::array(), per_class = Json::object();
  for (int truth = 0; truth < task.class_count(); ++truth) {
    Json& line = matrix.emplace_back(Json::array());
    for (int guess = 0; guess < task.class_count(); ++guess)
      line.push_back(CountJson(confusion.at(truth, guess)));
    per_class[task.classes[truth]] = {{"precision", OrNull(confusion.Precision(truth))},
                                      {"recall", OrNull(confusion.Recall(truth))},
                                      {"f1", OrNull(confusion.F1(truth))},
                                      {"support", CountJson(confusion.truly(truth))}};
  }
  json["confusion_matrix"] = std::move(matrix);
  json["per_class"] = std::move(per_class);
}

Json ImportancesJson(std::span<const double> importances, std::span<const std::string> names) {
  constexpr size_t kMost = 100;
  std::vector<size_t> order(importances.size() == names.size() ? names.size() : 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t feature) { return importances[feature]; });
  order.resize(std::min(order.size(), kMost));
  Json json = Json::object();
  for (const size_t feature : order) json[names[feature]] = importances[feature];
  return json;
}

Json CurvesJson(const std::vector<Curve>& curves) {
  Json json = Json::array();
  for (const Curve& curve : curves) {
    Json points = Json::array();
    for (const Curve::Point& point : curve.points) {
      points.push_back({{"at", point.label},
                        {"training", OrNull(point.training)},
                        {"validation", point.validation},
                        {"std", point.validation_spread}});
    }
    json.push_back({{"over", curve.path.empty() ? "rows" : curve.path},
                    {"reading", curve.reading},
                    {"points", std::move(points)}});
  }
  return json;
}

}  // namespace

Json DescribePlan(const Training& training) {
  const Problem& problem = training.problem;
  const Task& task = problem.task;
  spec::Spec spec = training.spec;
  spec.mutable_data()->clear_path();
  spec.mutable_holdout()->clear_path();
  return {{"name", spec.name()},
          {"target", spec.target()},
          {"task", task.is_classification() ? "classification" : "regression"},
          {"classes", task.classes},
          {"positive_class", task.is_binary() ? Json(task.classes[task.positive_class]) : Json()},
          {"data",
           {{"rows", problem.data_file_rows},
            {"sha256", problem.sha256},
            {"version", spec.data().has_version() ? Json(spec.data().version()) : Json()},
            {"training_rows", training.rows.train.size()},
            {"holdout_rows", training.rows.test.size()},
            {"read_as", problem.dialect}}},
          {"spec", SettingsJson(spec)},
          {"selecting_score", task.selecting_score},
          {"folds", training.validation->folds().count},
          {"candidates", training.search->planned()},
          {"notes", training.remarks.notes},
          {"warnings", training.remarks.warnings}};
}

Json DescribeTraining(const Training& training, const Contract& contract,
                      std::span<const std::string> feature_names) {
  const Trial& winner = training.searched.winner();
  const FittedPipeline& sealed = training.sealed();
  Json json = DescribePlan(training);
  json["candidates"] = training.searched.trials.size();
  json["contract"] = DescribeContract(contract);
  json["model"] = KindOf(*winner.candidate->stages.back().step);
  json["features"] = feature_names.size();
  json["threshold"] = sealed.output.has_threshold() ? Json(sealed.output.threshold()) : Json();
  json["best_params"] = Json::object();
  for (const Param& param : winner.params)
    json["best_params"][param.path] = SettingsJson(param.value);
  json["cv"] = FoldsJson(winner.folds, *training.validation);
  if (training.outer_validation)
    json["nested_cv"] = FoldsJson(training.nested, *training.outer_validation);
  json["training_score"] = OrNull(training.training_score);

  json["test"] = json["baseline"] = Json::object();
  json["confusion_matrix"] = nullptr;
  if (training.holdout) {
    DescribeTest(*training.holdout, training.problem.facts.Take(training.rows.train),
                 training.problem.task, training.scoring(), training.spec.seed(), json);
  } else {
    const Json cv = json["cv"];
    for (const auto& [name, score] : cv.items()) json["baseline"][name] = score["baseline"];
  }
  json["importances"] = ImportancesJson(sealed.model.importances, feature_names);
  if (!training.curves.empty()) json["curves"] = CurvesJson(training.curves);
  json["build"] = DescribeBuild();
  return json;
}

Json DescribeContract(const Contract& contract) {
  Json columns = Json::array();
  for (const Contract::Column& column : contract.columns()) {
    Json& json = columns.emplace_back(Json{{"name", column.name},
                                           {"type", std::string(ColumnTypeName(column.type))},
                                           {"takes_nulls", column.takes_nulls}});
    if (column.type == ColumnType::kNumber) json["range"] = {column.min, column.max};
    if (!column.unit.empty()) json["unit"] = column.unit;
    if (column.type == ColumnType::kDatetime)
      json["range"] = {FormatDatetime(column.min), FormatDatetime(column.max)};
    if (column.type == ColumnType::kCategory) {
      json["category_count"] = column.categories.values()->size();
      json["takes_unknown"] = column.takes_unknown;
    }
  }
  return {{"columns", std::move(columns)},
          {"ignored_columns",
           std::vector(contract.ignored_columns().begin(), contract.ignored_columns().end())},
          {"extra_columns", contract.ignores_extra_columns() ? "ignore" : "reject"}};
}

void DescribeTest(const ScoredRows& rows, const RowFacts& known, const Task& task,
                  std::span<const Score* const> asked, uint64_t seed, Json& json) {
  std::vector<const Score*> scores(asked.begin(), asked.end());
  for (const Score* usual : UsualScores(task, rows.kind)) {
    if (std::ranges::count(scores, usual) == 0) scores.push_back(usual);
  }
  json["test"] = ScoresJson(rows, task, scores);
  json["baseline"] = ScoresJson(ConstantBaseline(known, rows.facts, task), task, scores);
  const auto intervals = BootstrapIntervals(rows, task, asked, DeriveSeed(seed, "bootstrap"));
  json["test_intervals"] = Json::object();
  for (size_t i = 0; i < asked.size(); ++i) {
    if (intervals[i])
      json["test_intervals"][std::string(asked[i]->name)] = {intervals[i]->low, intervals[i]->high};
  }
  if (task.is_classification()) DescribeClasses(rows, task, json);
}

Json LineageOf(const fitted::Artifact& artifact) {
  Json lineage = Json::parse(artifact.lineage(), nullptr, /*allow_exceptions=*/false);
  return lineage.is_object() ? lineage : Json::object();
}

std::string SpecTextIn(const fitted::Artifact& artifact, const std::string& key) {
  const Json spec = LineageOf(artifact).value("spec", Json());
  return spec.contains(key) && spec[key].is_string() ? spec[key].get<std::string>() : "";
}

}  // namespace tabserve
