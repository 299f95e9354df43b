#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_format.h"

#include "tabserve/report/html/plot.h"
#include "tabserve/report/html/widgets.h"
#include "tabserve/report/training/cards.h"
#include "tabserve/train/training/training.h"

namespace tabserve {
namespace {

using html::Card;
using html::Series;

constexpr size_t kMostInMatrix = 60;
constexpr size_t kMostCurves = 8;

html::Axis UnitAxis(std::string title) { return {std::move(title), std::pair(0.0, 1.0)}; }

Series Diagonal(std::string name) { return {std::move(name), Series::kGuide, {{0, 0}, {1, 1}}}; }

// The classes with the most rows, in their own order.
std::vector<int> CommonestClasses(const Confusion& confusion, size_t most) {
  std::vector<int> labels(confusion.classes());
  std::iota(labels.begin(), labels.end(), 0);
  std::ranges::stable_sort(labels, std::greater(),
                           [&](int label) { return confusion.truly(label); });
  labels.resize(std::min(labels.size(), most));
  std::ranges::sort(labels);
  return labels;
}

std::string OfHowMany(size_t shown, const Task& task) {
  if (task.is_binary() || shown == task.classes.size()) return "";
  return absl::StrFormat(" The %d commonest of %d classes are shown.", shown, task.classes.size());
}

Card ConfusionCard(const Confusion& confusion, const Task& task) {
  const std::vector<int> labels = CommonestClasses(confusion, kMostInMatrix);
  html::HeatMap map{.row_title = "true", .column_title = "predicted"};
  for (const int truth : labels) {
    map.names.push_back(task.classes[truth]);
    for (const int guess : labels) {
      const double count = confusion.at(truth, guess);
      map.shades.push_back((truth == guess ? count : -count) / confusion.truly(truth));
      map.figures.push_back(count < 100 ? absl::StrFormat("%.3g", count)
                                        : absl::StrFormat("%.0f", count));
    }
  }
  return {"Confusion matrix",
          "Shaded by the share of the true class; mistakes are orange." +
              OfHowMany(labels.size(), task),
          html::Draw(map), labels.size() > 10 ? Card::kFull : Card::kHalf};
}

Card ClassScoresCard(const Confusion& confusion, const Task& task) {
  const std::vector<int> labels = CommonestClasses(confusion, kMostInMatrix);
  const auto text = [](std::optional<double> value) {
    return value ? absl::StrFormat("%.3f", *value) : "undefined";
  };
  TextRows rows = {{"class", "rows", "precision", "recall", "f1"}};
  for (const int label : labels) {
    rows.push_back({task.classes[label], BriefNumber(confusion.truly(label)),
                    text(confusion.Precision(label)), text(confusion.Recall(label)),
                    text(confusion.F1(label))});
  }
  return {"Scores by class", OfHowMany(labels.size(), task), html::TableOf(rows),
          labels.size() > 10 ? Card::kFull : Card::kHalf};
}

// A line through a point for each of the cuts, or for enough of them.
template <typename PointOf>
Series Trace(std::string name, std::span<const Cut> cuts, PointOf point_of) {
  constexpr size_t kMostPoints = 2000;
  Series series{std::move(name)};
  const size_t count = std::min(cuts.size(), kMostPoints);
  for (size_t i = 1; i <= count; ++i)
    series.points.push_back(point_of(cuts[i * cuts.size() / count - 1]));
  return series;
}

double Precision(const Cut& cut) {
  return cut.true_positives / (cut.true_positives + cut.false_positives);
}

void AddRankingCards(Scorer& scorer, std::span<const int> labels, std::vector<Card>& cards) {
  const Task& task = scorer.task();
  std::vector<Series> roc, precision;
  Cut all = {};
  for (const int label : labels) {
    const std::span<const Cut> cuts = scorer.Cuts(label);
    all = cuts.back();
    roc.push_back(Trace(task.classes[label], cuts, [&](const Cut& cut) -> Series::Point {
      return {cut.false_positives / all.false_positives, cut.true_positives / all.true_positives};
    }));
    roc.back().points.insert(roc.back().points.begin(), {0, 0});
    precision.push_back(Trace(task.classes[label], cuts, [&](const Cut& cut) -> Series::Point {
      return {cut.true_positives / all.true_positives, Precision(cut)};
    }));
    std::vector<Series::Point>& points = precision.back().points;
    points.insert(points.begin(), {0, points[0].y});
  }
  roc.push_back(Diagonal("baseline"));
  if (task.is_binary())
    precision.push_back({"baseline", Series::kGuide, {{0, Precision(all)}, {1, Precision(all)}}});
  const std::string which =
      task.is_binary() ? "" : " Each class against the rest." + OfHowMany(labels.size(), task);
  cards.push_back(
      {"ROC curve", "Better is nearer the top left." + which,
       html::Plot(UnitAxis("false positive rate"), UnitAxis("true positive rate"), roc)});
  cards.push_back({"Precision-recall curve", "Better is nearer the top right." + which,
                   html::Plot(UnitAxis("recall"), UnitAxis("precision"), precision)});
}

Card ThresholdCard(Scorer& scorer, const fitted::Output& output) {
  const bool has_probabilities = scorer.rows().kind == AnswerKind::kProbabilities;
  const double chosen = output.has_threshold() ? output.threshold() : has_probabilities ? 0.5 : 0;
  const std::span<const Cut> cuts = scorer.Cuts(scorer.task().positive_class);
  const double positives = cuts.back().true_positives;
  const auto trace = [&](const char* name, auto score) {
    return Trace(name, cuts,
                 [&](const Cut& cut) { return Series::Point{cut.threshold, score(cut)}; });
  };
  const std::vector<Series> series = {
      trace("precision", Precision),
      trace("recall", [&](const Cut& cut) { return cut.true_positives / positives; }),
      trace("f1",
            [&](const Cut& cut) {
              return 2 * cut.true_positives /
                     (cut.true_positives + cut.false_positives + positives);
            }),
      {"in use: " + BriefNumber(chosen), Series::kGuide, {{chosen, 0}, {chosen, 1}}}};
  return {"Threshold curve", "What each threshold would give. The spec's threshold key moves it.",
          html::Plot(has_probabilities ? UnitAxis("threshold") : html::Axis{"threshold"},
                     UnitAxis("score"), series)};
}

// With many classes, it is the predicted class's probability that is judged.
Card CalibrationCard(const ScoredRows& rows, const Task& task) {
  constexpr int kBins = 10;
  struct Bin {
    double weight, predicted, observed;
  } bins[kBins] = {};
  for (size_t row = 0; row < rows.rows(); ++row) {
    const int label = task.is_binary() ? task.positive_class : rows.predictions.labels[row];
    const double probability = rows.score_for(row, label);
    const double weight = rows.facts.weight_of(row);
    Bin& bin = bins[std::clamp(static_cast<int>(probability * kBins), 0, kBins - 1)];
    bin.weight += weight;
    bin.predicted += weight * probability;
    bin.observed += rows.facts.class_of(row) == label ? weight : 0;
  }
  Series model{"model", Series::kMarkedLine};
  for (const Bin& bin : bins)
    model.points.push_back({bin.predicted / bin.weight, bin.observed / bin.weight});
  return {"Calibration curve",
          "On the diagonal, a probability of 0.8 comes true 8 times in 10. Bins with few rows are "
          "noisy.",
          html::Plot(UnitAxis(task.is_binary() ? "predicted probability"
                                               : "probability of the predicted class"),
                     UnitAxis("observed share"), {model, Diagonal("perfect")})};
}

}  // namespace

std::vector<Card> ClassCards(const Training& training) {
  const Task& task = training.problem.task;
  if (!training.holdout || !task.is_classification()) return {};
  Scorer scorer(*training.holdout, task);
  const Confusion& confusion = scorer.confusion();
  std::vector<Card> cards = {ConfusionCard(confusion, task), ClassScoresCard(confusion, task)};
  AddRankingCards(scorer,
                  task.is_binary() ? std::vector{task.positive_class}
                                   : CommonestClasses(confusion, kMostCurves),
                  cards);
  if (task.is_binary()) cards.push_back(ThresholdCard(scorer, training.pipeline.output));
  if (training.holdout->kind == AnswerKind::kProbabilities)
    cards.push_back(CalibrationCard(*training.holdout, task));
  return cards;
}

}  // namespace tabserve
