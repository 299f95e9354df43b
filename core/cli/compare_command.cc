#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/base/text_table.h"
#include "tabserve/cli/comparison.h"
#include "tabserve/cli/model_commands.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/cli/version_commands.h"
#include "tabserve/report/summary.h"
#include "tabserve/train/scores/bootstrap.h"

namespace tabserve::cli {
namespace {

std::string ClearlyBetter(const Score& score, const Interval& difference) {
  if (difference.low <= 0 && difference.high >= 0) return "neither";
  return score.Merit(difference.low) > 0 ? "second" : "first";
}

Json CompareScores(const ScoredPair& pair) {
  const Task& task = pair.first.task;
  const std::vector<const Score*> scores = UsualScores(task, pair.first.rows.kind);
  const auto intervals =
      BootstrapIntervals(pair.second.rows, task, scores, /*seed=*/0, /*minus=*/&pair.first.rows);
  Scorer first(pair.first.rows, task), second(pair.second.rows, task);
  Json json = Json::object();
  for (size_t i = 0; i < scores.size(); ++i) {
    const std::optional<double> a = scores[i]->Of(first), b = scores[i]->Of(second);
    if (!a || !b) continue;
    json[std::string(scores[i]->name)] = {
        {"first", *a},
        {"second", *b},
        {"difference", *b - *a},
        {"interval", intervals[i] ? Json{intervals[i]->low, intervals[i]->high} : Json()},
        {"better", intervals[i] ? Json(ClearlyBetter(*scores[i], *intervals[i])) : Json()}};
  }
  return json;
}

}  // namespace

absl::Status RunCompare(const VersionArguments& arguments) {
  ASSIGN_OR_RETURN(const LoadedArtifact first, LoadModel(arguments.model));
  ASSIGN_OR_RETURN(const LoadedArtifact second, LoadModel(arguments.other_model));
  ASSIGN_OR_RETURN(const ScoredPair pair,
                   ScoreBoth(first, second, arguments.data, arguments.reading));
  PrintNotes(pair.notes);
  const Json scores = CompareScores(pair);
  if (arguments.json) {
    return PrintJson({{"first", {{"model", arguments.model}, {"sha256", first.sha256}}},
                      {"second", {{"model", arguments.other_model}, {"sha256", second.sha256}}},
                      {"rows", pair.first.rows.rows()},
                      {"scores", scores}});
  }
  TextTable table;
  table.AddRow({"score", "first", "second", "second - first", "95% interval", "clearly better"});
  for (const auto& [name, score] : scores.items()) {
    table.AddRow({name, ValueText(score["first"]), ValueText(score["second"]),
                  ValueText(score["difference"]), IntervalText(score["interval"]),
                  score["better"].is_null() ? "" : ValueText(score["better"])});
  }
  return Print(absl::StrCat(arguments.model, " (first) and ", arguments.other_model,
                            " (second) on ", Counted(pair.first.rows.rows(), "row"), "\n\n",
                            table.Render()));
}

}  // namespace tabserve::cli
