#include <algorithm>
#include <cmath>
#include <limits>

#include "tabserve/train/scores/formulas.h"

namespace tabserve::formulas {
namespace {

class WeightedMean {
 public:
  void Add(double value, double weight) {
    sum_ += value * weight;
    total_ += weight;
  }
  Value mean() const { return total_ > 0 ? Value(sum_ / total_) : std::nullopt; }

 private:
  double sum_ = 0;
  double total_ = 0;
};

Value AreaUnderRoc(std::span<const Cut> cuts) {
  double area = 0;
  Cut last = {};
  for (const Cut& cut : cuts) {
    area +=
        (cut.false_positives - last.false_positives) * (cut.true_positives + last.true_positives);
    last = cut;
  }
  const double pairs = last.true_positives * last.false_positives;
  return pairs > 0 ? Value(area / (2 * pairs)) : std::nullopt;
}

Value AreaUnderPrecision(std::span<const Cut> cuts) {
  double area = 0;
  double found = 0;
  for (const Cut& cut : cuts) {
    const double flagged =
        std::max(cut.true_positives + cut.false_positives, std::numeric_limits<double>::min());
    area += (cut.true_positives - found) * (cut.true_positives / flagged);
    found = cut.true_positives;
  }
  return found > 0 ? Value(area / found) : std::nullopt;
}

Value OneVsRest(Scorer& scorer, Value (*area)(std::span<const Cut>), Average average) {
  if (scorer.task().is_binary()) return area(scorer.Cuts(scorer.task().positive_class));
  WeightedMean mean;
  for (int label = 0; label < scorer.task().class_count(); ++label) {
    const std::span<const Cut> cuts = scorer.Cuts(label);
    const Value value = area(cuts);
    if (!value) return std::nullopt;
    mean.Add(*value, average == Average::kMacro ? 1 : cuts.back().true_positives);
  }
  return mean.mean();
}

}  // namespace

Value Accuracy(Scorer& scorer) {
  const Confusion& confusion = scorer.confusion();
  double right = 0, total = 0;
  for (int label = 0; label < confusion.classes(); ++label) {
    right += confusion.at(label, label);
    total += confusion.truly(label);
  }
  return right / total;
}

Value BalancedAccuracy(Scorer& scorer) {
  WeightedMean mean;
  for (int label = 0; label < scorer.task().class_count(); ++label) {
    if (const Value recall = scorer.confusion().Recall(label)) mean.Add(*recall, 1);
  }
  return mean.mean();
}

Value MatthewsCorrelation(Scorer& scorer) {
  const Confusion& confusion = scorer.confusion();
  double right = 0, total = 0, crossed = 0, truly = 0, predicted = 0;
  for (int label = 0; label < confusion.classes(); ++label) {
    right += confusion.at(label, label);
    total += confusion.truly(label);
    crossed += confusion.truly(label) * confusion.predicted(label);
    truly += confusion.truly(label) * confusion.truly(label);
    predicted += confusion.predicted(label) * confusion.predicted(label);
  }
  const double spread = (total * total - truly) * (total * total - predicted);
  return spread > 0 ? Value((right * total - crossed) / std::sqrt(spread)) : std::nullopt;
}

Value AverageOverClasses(Scorer& scorer, ClassScore score, Average average) {
  const Confusion& confusion = scorer.confusion();
  WeightedMean mean;
  for (int label = 0; label < confusion.classes(); ++label) {
    if (confusion.truly(label) + confusion.predicted(label) == 0) continue;
    mean.Add((confusion.*score)(label).value_or(0),
             average == Average::kMacro ? 1 : confusion.truly(label));
  }
  return mean.mean();
}

Value RocAuc(Scorer& scorer, Average average) { return OneVsRest(scorer, AreaUnderRoc, average); }

Value RocAucOneVsOne(Scorer& scorer, Average average) {
  WeightedMean mean;
  for (int label = 0; label < scorer.task().class_count(); ++label) {
    for (int rival = 0; rival < scorer.task().class_count(); ++rival) {
      if (rival == label) continue;
      const std::span<const Cut> cuts = scorer.Cuts(label, rival);
      const Value area = AreaUnderRoc(cuts);
      if (!area) return std::nullopt;
      mean.Add(*area, average == Average::kMacro
                          ? 1
                          : cuts.back().true_positives + cuts.back().false_positives);
    }
  }
  return mean.mean();
}

Value AveragePrecision(Scorer& scorer) {
  return OneVsRest(scorer, AreaUnderPrecision, Average::kMacro);
}

Value LogLoss(Scorer& scorer) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  const ScoredRows& rows = scorer.rows();
  return scorer.Mean([&](size_t row) {
    return -std::log(
        std::clamp(rows.score_for(row, rows.facts.class_of(row)), kEpsilon, 1 - kEpsilon));
  });
}

Value BrierScore(Scorer& scorer) {
  const ScoredRows& rows = scorer.rows();
  const int classes = scorer.task().class_count();
  return scorer.Mean([&](size_t row) {
    double sum = 0;
    for (int label = 0; label < classes; ++label) {
      const double miss = rows.score_for(row, label) - (label == rows.facts.class_of(row) ? 1 : 0);
      sum += miss * miss;
    }
    return classes == 2 ? sum / 2 : sum;
  });
}

}  // namespace tabserve::formulas
