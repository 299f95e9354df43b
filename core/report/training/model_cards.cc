// How the model was chosen and fitted, and what it leans on.
#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "tabserve/base/text.h"
#include "tabserve/base/text_table.h"
#include "tabserve/report/html/plot.h"
#include "tabserve/report/html/widgets.h"
#include "tabserve/report/training/cards.h"
#include "tabserve/report/training/importance.h"
#include "tabserve/train/spec/yaml.h"
#include "tabserve/train/training/training.h"

namespace tabserve {
namespace {

using html::Card;
using html::Series;

std::string ScoreName(const Training& training) { return std::string(training.scoring()[0]->name); }

// The values at 1, 2, 3...
Series Numbered(std::string name, Series::Style style, std::span<const double> values) {
  Series series{std::move(name), style};
  for (const double value : values)
    series.points.push_back({static_cast<double>(series.points.size() + 1), value});
  return series;
}

// Plots numbered series. A few positions are each named, so that no tick falls between two.
html::Html PlotByNumber(const std::string& x, const std::string& y, std::vector<Series> series) {
  constexpr size_t kMostNamed = 8;
  html::Axis axis{x};
  if (const size_t count = series[0].points.size(); count <= kMostNamed) {
    for (size_t i = 1; i <= count; ++i) axis.labels.push_back(absl::StrCat(i));
    for (Series& one : series) {
      for (Series::Point& point : one.points) --point.x;
    }
  }
  return html::Plot(axis, {y}, series);
}

struct Ranked {
  const Trial* trial;
  ScoreSummary score;
};

// The trials that did not fail, the best first.
std::vector<Ranked> Ranking(const Training& training) {
  std::vector<Ranked> ranking;
  for (const Trial& trial : training.searched.trials) {
    if (trial.failure().ok() && !trial.folds.empty())
      ranking.push_back({&trial, Summarize(trial.folds, 0)});
  }
  std::ranges::stable_sort(ranking, std::greater(), [&](const Ranked& ranked) {
    return training.scoring()[0]->Merit(ranked.score.mean);
  });
  return ranking;
}

Card RankingCard(const Training& training, std::span<const Ranked> ranking) {
  constexpr size_t kMostListed = 15;
  const std::span<const Ranked> listed = ranking.first(std::min(ranking.size(), kMostListed));
  TextRows rows = {{"settings", "rank", ScoreName(training), "spread"}};
  for (const auto& [trial, score] : listed) {
    rows.push_back({ParamsText(trial->params), absl::StrCat(rows.size()), ShortNumber(score.mean),
                    ShortNumber(score.spread)});
  }
  const size_t failed = training.searched.trials.size() - ranking.size();
  return {
      "Search results",
      absl::StrCat("The best ", listed.size(), " of ", training.searched.trials.size(),
                   " candidates", failed > 0 ? absl::StrCat(", of which ", failed, " failed") : "",
                   ". search.csv has them all."),
      html::TableOf(rows), Card::kFull};
}

// The best score at each value of a setting. Nothing if it has only one.
std::optional<Card> SettingCard(const Training& training, std::span<const Ranked> ranking,
                                const std::string& path) {
  struct Best {
    std::string value;
    const Ranked* ranked;
  };
  std::vector<Best> bests;
  absl::flat_hash_set<std::string> seen;
  for (const Ranked& ranked : ranking) {
    const auto param = std::ranges::find(ranked.trial->params, path, &Param::path);
    if (param != ranked.trial->params.end() && seen.insert(NodeText(param->value)).second)
      bests.push_back({NodeText(param->value), &ranked});
  }
  if (bests.size() < 2) return std::nullopt;
  std::ranges::sort(bests, {}, [](const Best& best) {
    const std::optional<double> number = ParseNumber(best.value);
    return std::tuple(!number, number, absl::string_view(best.value));
  });
  html::Axis axis{path};
  Series series{"", Series::kMarkedLine};
  for (const auto& [value, ranked] : bests) {
    series.points.push_back(
        {static_cast<double>(axis.labels.size()), ranked->score.mean, ranked->score.spread});
    axis.labels.push_back(value);
  }
  return Card{path, "The best candidate at each value, with the spread between its folds.",
              html::Plot(axis, {ScoreName(training)}, {series})};
}

Card CurveCard(const Training& training, const Curve& curve) {
  html::Axis axis{curve.path.empty() ? "training rows" : curve.path};
  std::vector<Series> series = {{"training", Series::kMarkedLine},
                                {"validation", Series::kMarkedLine}};
  for (const Curve::Point& point : curve.points) {
    const auto x = static_cast<double>(axis.labels.size());
    axis.labels.push_back(point.label);
    series[0].points.push_back({x, point.training});
    series[1].points.push_back({x, point.validation, point.validation_spread});
  }
  return {curve.path.empty() ? "Learning curve" : "Validation curve: " + curve.path, curve.reading,
          html::Plot(axis, {ScoreName(training)}, series)};
}

std::string ImportanceCaption(const Training& training, const Importances& importances) {
  const size_t held_out = training.holdout->rows();
  return absl::StrCat(
      "How much worse ", ScoreName(training), " gets when a column is shuffled, on ",
      importances.rows < held_out ? absl::StrCat("a sample of ", importances.rows, " of the ")
                                  : "the ",
      Counted(held_out, "holdout row"), ", over ", Counted(importances.shuffles, "shuffle"),
      ". Columns that say the same thing hide each other.",
      importances.skipped > 0 ? absl::StrCat(" To save time, ", importances.skipped,
                                             " less promising columns were not measured.")
                              : "");
}

}  // namespace

std::vector<Card> FoldCards(const Training& training) {
  const std::vector<FoldResult>& folds = training.searched.winner().folds;
  if (folds.size() < 2) return {};
  return {{"Score by fold", "Folds that disagree make the mean uncertain.",
           PlotByNumber("fold", ScoreName(training),
                        {Numbered("model", Series::kMarkedLine, Summarize(folds, 0).folds),
                         Numbered("constant baseline", Series::kGuide,
                                  Summarize(training.validation->baseline(), 0).folds)})}};
}

std::vector<Card> ImportanceCards(const Training& training) {
  constexpr size_t kOpen = 20, kMostListed = 200;
  if (!training.holdout) return {};
  const Importances importances = MeasureImportances(training).value_or(Importances());
  if (importances.columns.empty()) return {};
  // One number of decimals for all, so that the figures line up.
  const int decimals = static_cast<int>(
      std::clamp(3 - std::floor(std::log10(std::abs(importances.columns[0].loss))), 0.0, 8.0));
  std::vector<html::Bar> bars;
  for (const auto& [name, loss, spread] : importances.columns) {
    if (bars.size() < kMostListed)
      bars.push_back({name, loss, absl::StrFormat("%.*f", decimals, loss + 0.0), spread});
  }
  const std::span<const html::Bar> all(bars);
  html::Html body = html::Bars(all.first(std::min(all.size(), kOpen)));
  if (all.size() > kOpen) {
    body += html::Folded(absl::StrCat("The next ", Counted(all.size() - kOpen, "column")),
                         html::Bars(all.subspan(kOpen), all[0].value));
  }
  return {{"Permutation importance", ImportanceCaption(training, importances), body, Card::kFull}};
}

std::vector<Card> SearchCards(const Training& training) {
  constexpr size_t kMostSettings = 8;
  if (!training.spec.has_search()) return {};
  const std::vector<Ranked> ranking = Ranking(training);
  if (ranking.empty()) return {};
  std::vector<Card> cards = {RankingCard(training, ranking)};
  absl::flat_hash_set<std::string> paths;
  for (const Ranked& ranked : ranking) {
    for (const Param& param : ranked.trial->params) {
      if (cards.size() > kMostSettings || !paths.insert(param.path).second) continue;
      if (auto card = SettingCard(training, ranking, param.path)) cards.push_back(*std::move(card));
    }
  }
  return cards;
}

std::vector<Card> CurveCards(const Training& training) {
  std::vector<Card> cards;
  if (const ModelFit& model = training.sealed().model; !model.training_loss.empty()) {
    std::vector<Series> series = {Numbered("training", Series::kLine, model.training_loss)};
    if (!model.validation_loss.empty())
      series.push_back(Numbered("early-stopping rows", Series::kLine, model.validation_loss));
    cards.push_back({"Loss by round", "The mean loss after each round of boosting.",
                     PlotByNumber("round", "loss", std::move(series))});
  }
  for (const Curve& curve : training.curves) cards.push_back(CurveCard(training, curve));
  return cards;
}

}  // namespace tabserve
