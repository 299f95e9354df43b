#include "tabserve/report/training/training_report.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/text.h"
#include "tabserve/report/html/widgets.h"
#include "tabserve/report/summary.h"
#include "tabserve/report/training/cards.h"
#include "tabserve/train/training/training.h"

namespace tabserve {
namespace {

using html::Card;

// The first few scores that the spec asks for.
html::Html Headline(const Training& training, const Json& metadata) {
  constexpr size_t kMostTiles = 4;
  std::vector<html::Tile> tiles;
  for (const Score* score : training.scoring()) {
    const std::string name(score->name);
    const Json& value =
        training.holdout ? At(metadata["test"], name) : At(At(metadata["cv"], name), "mean");
    if (value.is_null() || tiles.size() == kMostTiles) continue;
    html::Tile& tile = tiles.emplace_back(
        html::Tile{name + (training.holdout ? " on the holdout" : ", cross-validated"),
                   ValueText(value),
                   {"constant baseline " + ValueText(At(metadata["baseline"], name))}});
    if (const Json& ends = At(At(metadata, "test_intervals"), name); !ends.is_null()) {
      tile.details.push_back("95% interval " + IntervalText(ends));
    }
  }
  return html::Tiles(tiles);
}

std::vector<Card> ScoreCards(const Training& training, const Json& metadata) {
  std::vector<Card> cards;
  if (const TextRows scores = ScoreRows(metadata, "holdout"); !scores.empty()) {
    cards.push_back({"Scores against the baseline",
                     absl::StrCat("The baseline gives every row the same answer.",
                                  training.holdout ? ""
                                                   : " No rows were held out: set holdout.fraction "
                                                     "for the charts of errors and importance."),
                     html::TableOf(scores), Card::kFull});
  }
  html::Html overview = html::Facts(OverviewRows(metadata));
  overview += html::Bullets(training.remarks.notes);
  cards.push_back({"What was trained", "", std::move(overview)});
  for (Card& card : FoldCards(training)) cards.push_back(std::move(card));
  return cards;
}

// Where permutation importance cannot be had, the model's own stands in.
std::vector<Card> ColumnCards(const Training& training, const Json& metadata) {
  constexpr size_t kMostListed = 20;
  if (std::vector<Card> cards = ImportanceCards(training); !cards.empty()) return cards;
  std::vector<html::Bar> bars;
  for (const auto& [name, value] : At(metadata, "importances").items()) {
    if (bars.size() < kMostListed) bars.push_back({name, value.get<double>(), ValueText(value)});
  }
  return {{"Importance",
           absl::StrCat(training.holdout
                            ? "Permutation importance was not measured: the model is too slow for "
                              "it, or the score is undefined on a sample of the holdout."
                            : "Permutation importance needs a holdout.",
                        bars.empty() ? "" : " These are the model's own figures for its features."),
           html::Bars(bars), Card::kFull}};
}

std::vector<Card> LineageCards(const Training& training, const Json& metadata) {
  TextRows rows;
  const auto add = [&](const char* name, const Json& value) {
    if (!value.is_null()) rows.push_back({name, ValueText(value)});
  };
  const Json& build = metadata["build"];
  add("Created", metadata["created"]);
  add("Artifact SHA-256", metadata["sha256"]);
  add("Data file", training.spec.data().path());
  add("Data version", metadata["data"]["version"]);
  add("Data SHA-256", metadata["data"]["sha256"]);
  add("Git commit", At(metadata, "git_commit"));
  add("Seed", training.spec.seed());
  add("Build",
      absl::StrCat("tabserve ", ValueText(build["tabserve"]), ", ", ValueText(build["compiler"])));
  std::vector<std::string> libraries;
  for (const auto& [name, version] : build["libraries"].items())
    libraries.push_back(absl::StrCat(name, " ", ValueText(version)));
  add("Libraries", absl::StrJoin(libraries, ", "));
  const auto [read, search, fit] = training.timings;
  add("Time",
      absl::StrFormat("%.2f s to read, %.2f s to validate, %.2f s to fit", read, search, fit));
  html::Html body = html::Facts(rows);
  body += html::Folded("The spec, with every default filled in",
                       html::Listing(YamlText(metadata["spec"])));
  return {{"Where this version came from", "", std::move(body), Card::kFull}};
}

}  // namespace

std::string TrainingReport(const Training& training, const Json& metadata) {
  const bool has_classes = training.problem.task.is_classification();
  html::Html lead = html::Warnings(training.remarks.warnings);
  lead += Headline(training, metadata);
  return html::PageText(
      {.title = absl::StrCat(training.spec.name(), ", version ", ValueText(metadata["version"])),
       .subtitle = absl::StrCat(ValueText(metadata["model"]), " for ", ValueText(metadata["task"]),
                                " of ", Printable(training.spec.target(), 200)),
       .lead = std::move(lead),
       .sections = {{"Scores", ScoreCards(training, metadata)},
                    {"Holdout", has_classes ? ClassCards(training) : RegressionCards(training)},
                    {"Columns", ColumnCards(training, metadata)},
                    {"Search", SearchCards(training)},
                    {"Curves", CurveCards(training)},
                    {"Lineage", LineageCards(training, metadata)}}});
}

}  // namespace tabserve
