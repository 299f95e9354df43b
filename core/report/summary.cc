#include "tabserve/report/summary.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/text.h"
#include "tabserve/base/text_table.h"

namespace tabserve {
namespace {

std::string Text(const Json& json) {
  return json.is_string() ? json.get<std::string>() : JsonText(json, -1);
}

std::string MeanAndSpread(const Json& score) {
  if (score.is_null()) return "";
  if (score["mean"].is_null() || score["folds"].size() == 1) return ValueText(score["mean"]);
  return absl::StrCat(ValueText(score["mean"]), " ± ", ValueText(score["std"]));
}

std::string ClassTable(const Json& json) {
  constexpr size_t kMostInMatrix = 12;
  constexpr size_t kMostListed = 30;
  const Json& classes = At(json, "per_class");
  if (classes.empty()) return "";
  const bool has_matrix = classes.size() <= kMostInMatrix;
  std::vector<std::string> header = {"true class", "rows", "precision", "recall", "f1"};
  for (const auto& [name, scores] : classes.items()) {
    if (has_matrix) header.push_back("→ " + Printable(name, 20));
  }
  TextTable table;
  table.AddRow(std::move(header));
  size_t position = 0;
  bool has_undefined = false;
  for (const auto& [name, scores] : classes.items()) {
    std::vector<std::string> cells = {name};
    for (const char* key : {"support", "precision", "recall", "f1"})
      cells.push_back(ValueText(scores[key]));
    for (const Json& count : json["confusion_matrix"][position]) {
      if (has_matrix) cells.push_back(ValueText(count));
    }
    has_undefined |= scores["precision"].is_null() != scores["recall"].is_null();
    if (++position <= kMostListed) table.AddRow(std::move(cells));
  }
  return absl::StrCat(
      "\n", table.Render(),
      position > kMostListed ? absl::StrCat("and ", position - kMostListed, " more classes\n") : "",
      has_undefined && position > 2 ? "The averages over classes count an undefined score as 0.\n"
                                    : "");
}

std::string Bullets(const std::string& title, const Json& sentences, absl::string_view mark) {
  constexpr size_t kWidth = 96;
  if (sentences.empty()) return "";
  std::string text = absl::StrCat("\n", title, "\n");
  for (const Json& sentence : sentences) {
    std::string line = absl::StrCat("  ", mark);
    for (const absl::string_view word : absl::StrSplit(Printable(Text(sentence), 2000), ' ')) {
      if (DisplayWidth(line) + DisplayWidth(word) >= kWidth)
        text += std::exchange(line, "   ") + "\n";
      absl::StrAppend(&line, " ", word);
    }
    text += line + "\n";
  }
  return text;
}

std::filesystem::path FolderOf(const Json& metadata) {
  return std::filesystem::path(Text(metadata["path"])).parent_path();
}

std::string Whereabouts(const Json& json) {
  if (!json.contains("path")) return "";
  return absl::StrCat("\nReport: ", (FolderOf(json) / "report.html").string(), "\n",
                      WrittenSummary(json));
}

}  // namespace

std::string WrittenSummary(const Json& metadata) {
  const std::filesystem::path folder = FolderOf(metadata);
  const std::string version = Text(metadata["version"]);
  return absl::StrCat(
      "Wrote ", Text(metadata["name"]), " version ", version, " to ", folder.string(), ". ",
      metadata["live"] == true ? "It is live.\n"
                               : absl::StrCat("To serve it:\n  tabserve promote ",
                                              folder.parent_path().string(), " ", version, "\n"));
}

std::string Summary(const Json& metadata) {
  // Warnings come last but one, where the eye lands.
  return absl::StrCat(TableText(OverviewRows(metadata), 2), ScoresSummary(metadata, "holdout"),
                      Bullets("Notes", metadata["notes"], "-"),
                      Bullets("WARNINGS", metadata["warnings"], "!"), Whereabouts(metadata));
}

std::string ScoresSummary(const Json& json, const std::string& tested) {
  const TextRows scores = ScoreRows(json, tested);
  return absl::StrCat(scores.empty() ? "" : "\n", TableText(scores), ClassTable(json));
}

TextRows OverviewRows(const Json& json) {
  const Json& data = json["data"];
  const auto count = [](const Json& number, absl::string_view noun) {
    return Counted(number.get<size_t>(), noun);
  };
  TextRows rows;
  std::vector<std::string> read_as = {absl::StrCat(count(data["rows"], "row"), ": ",
                                                   Text(data["training_rows"]), " to train on, ",
                                                   Text(data["holdout_rows"]), " held out")};
  for (const Json& fact : data["read_as"]) read_as.push_back(Text(fact));
  rows.push_back({"Data", absl::StrJoin(read_as, "; ")});
  rows.push_back(
      {"Target",
       absl::StrCat(Text(json["target"]), ", ",
                    json["classes"].empty()
                        ? "regression"
                        : QuoteList(json["classes"].get<std::vector<std::string>>(), 6))});
  if (json.contains("model")) {
    rows.push_back(
        {"Model", absl::StrCat(Text(json["model"]), " on ", count(json["features"], "feature"),
                               " from ", Counted(json["contract"]["columns"].size(), "column"))});
  }
  if (json["folds"] > 0) {
    rows.push_back(
        {"Validation",
         absl::StrCat(Text(json["spec"]["cv"]["kind"]), ", ", count(json["folds"], "fold"),
                      json["candidates"] > 1
                          ? absl::StrCat("; best of ", count(json["candidates"], "candidate"),
                                         " by ", Text(json["selecting_score"]))
                          : "")});
  }
  std::string label = "Chosen";
  for (const auto& [path, value] : At(json, "best_params").items()) {
    rows.push_back(
        {std::exchange(label, ""), absl::StrCat(path, ": ", Printable(Text(value), 70))});
  }
  if (!At(json, "threshold").is_null()) {
    rows.push_back({"Threshold", absl::StrCat(Text(json["positive_class"]), " at ",
                                              ValueText(json["threshold"]), " or more")});
  }
  for (const Json& curve : At(json, "curves"))
    rows.push_back({"Curve", absl::StrCat(Text(curve["over"]), ": ", Text(curve["reading"]))});
  return rows;
}

TextRows ScoreRows(const Json& json, const std::string& tested) {
  const Json& test = At(json, "test");
  const Json& cv = At(json, "cv");
  const Json& nested = At(json, "nested_cv");
  const Json& intervals = At(json, "test_intervals");
  TextRows rows;
  const auto add_row = [&](std::string name, std::string in_cv, std::string in_nested,
                           std::string in_test, std::string interval, std::string baseline) {
    std::vector<std::string> cells = {std::move(name)};
    if (!cv.empty()) cells.push_back(std::move(in_cv));
    if (!nested.empty()) cells.push_back(std::move(in_nested));
    if (!test.empty()) cells.push_back(std::move(in_test));
    if (!intervals.empty()) cells.push_back(std::move(interval));
    cells.push_back(std::move(baseline));
    rows.push_back(std::move(cells));
  };
  add_row("score", "cross-validated", "nested", tested, "95% interval", "constant baseline");
  const Json& listed = test.empty() ? cv : test;
  for (const auto& [name, value] : listed.items()) {
    add_row(name, MeanAndSpread(At(cv, name)), MeanAndSpread(At(nested, name)),
            ValueText(At(test, name)), IntervalText(At(intervals, name)),
            ValueText(At(At(json, "baseline"), name)));
  }
  return listed.empty() ? TextRows() : rows;
}

const Json& At(const Json& json, const std::string& key) {
  static const auto& nothing = *new Json();
  return json.contains(key) ? json[key] : nothing;
}

std::string ValueText(const Json& value) {
  if (value.is_null()) return "undefined";
  return value.is_number_float() ? ShortNumber(value.get<double>()) : Text(value);
}

std::string IntervalText(const Json& ends) {
  return ends.is_null() ? "" : absl::StrCat(ValueText(ends[0]), " to ", ValueText(ends[1]));
}

}  // namespace tabserve
