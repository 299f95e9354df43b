#include "tabserve/train/decisions/calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tabserve/runtime/math/elementary.h"

namespace tabserve {
namespace {

// A logistic regression on one feature, with targets a little inside 0 and 1.
class PlattProblem {
 public:
  struct Line {
    double slope;
    double intercept;
  };

  PlattProblem(std::span<const double> scores, const RowFacts& facts, int class_position)
      : scores_(scores), facts_(facts), chances_(scores.size()) {
    double counts[2] = {};
    for (size_t row = 0; row < scores.size(); ++row)
      counts[facts.class_of(row) == class_position] += facts.weight_of(row);
    for (size_t row = 0; row < scores.size(); ++row) {
      targets_.push_back(facts.class_of(row) == class_position ? (counts[1] + 1) / (counts[1] + 2)
                                                               : 1 / (counts[0] + 2));
    }
    start_ = {0, std::log((counts[1] + 1) / (counts[0] + 1))};
  }

  // Newton's method. A step is halved until the loss still falls at its end, which it need not
  // evaluate: the loss is convex, so the slope there tells.
  Line Solve() {
    Line line = start_;
    Derivatives here = At(line);
    for (int round = 0; round < 100; ++round) {
      const double determinant = here.xx * here.cc - here.xc * here.xc;
      if (!(determinant > 1e-12 * here.xx * here.cc)) break;
      Line step = {(here.xc * here.c - here.cc * here.x) / determinant,
                   (here.xc * here.x - here.xx * here.c) / determinant};
      const double fall = -(step.slope * here.x + step.intercept * here.c);
      if (fall < 1e-18 * here.cc) break;
      for (int halvings = 0; halvings < 40;
           ++halvings, step = {step.slope / 2, step.intercept / 2}) {
        here = At({line.slope + step.slope, line.intercept + step.intercept});
        if (step.slope * here.x + step.intercept * here.c <= std::ldexp(fall, -halvings - 1)) break;
      }
      line = {line.slope + step.slope, line.intercept + step.intercept};
    }
    return line;
  }

 private:
  // Of the loss, by the slope (x) and by the intercept (c).
  struct Derivatives {
    double x, c, xx, xc, cc;
  };

  Derivatives At(Line line) {
    for (size_t row = 0; row < scores_.size(); ++row)
      chances_[row] = line.slope * scores_[row] + line.intercept;
    Sigmoid(chances_, chances_);
    Derivatives sum = {};
    for (size_t row = 0; row < scores_.size(); ++row) {
      const double x = scores_[row];
      const double miss = facts_.weight_of(row) * (chances_[row] - targets_[row]);
      const double bend = facts_.weight_of(row) * chances_[row] * (1 - chances_[row]);
      sum = {sum.x + miss * x, sum.c + miss, sum.xx + bend * x * x, sum.xc + bend * x,
             sum.cc + bend};
    }
    return sum;
  }

  std::span<const double> scores_;
  const RowFacts& facts_;
  std::vector<double> targets_;
  std::vector<double> chances_;
  Line start_;
};

// Neighbouring scores that share one probability.
struct Pool {
  double lowest;
  double highest;
  double positives;
  double weight;

  double share() const { return positives / weight; }
  void Absorb(const Pool& next) {
    *this = {lowest, next.highest, positives + next.positives, weight + next.weight};
  }
};

}  // namespace

fitted::Calibrator FitSigmoid(std::span<const double> scores, const RowFacts& facts,
                              int class_position) {
  const auto [slope, intercept] = PlattProblem(scores, facts, class_position).Solve();
  fitted::Calibrator calibrator;
  calibrator.mutable_sigmoid()->set_slope(slope);
  calibrator.mutable_sigmoid()->set_intercept(intercept);
  return calibrator;
}

fitted::Calibrator FitIsotonic(std::span<const double> scores, const RowFacts& facts,
                               int class_position) {
  std::vector<Pool> rows;
  for (size_t row = 0; row < scores.size(); ++row) {
    const double weight = facts.weight_of(row);
    if (weight > 0)
      rows.push_back(
          {scores[row], scores[row], facts.class_of(row) == class_position ? weight : 0, weight});
  }
  std::ranges::stable_sort(rows, {}, &Pool::lowest);
  std::vector<Pool> pools;
  for (size_t i = 0; i < rows.size();) {
    pools.push_back(rows[i]);
    while (++i < rows.size() && rows[i].lowest == pools.back().highest)
      pools.back().Absorb(rows[i]);
    while (pools.size() > 1 && pools[pools.size() - 2].share() >= pools.back().share()) {
      pools[pools.size() - 2].Absorb(pools.back());
      pools.pop_back();
    }
  }
  fitted::Calibrator calibrator;
  auto& points = *calibrator.mutable_isotonic();
  for (const Pool& pool : pools) {
    for (const double score : {pool.lowest, pool.highest}) {
      if (!points.scores().empty() && *points.scores().rbegin() == score) continue;
      points.add_scores(score);
      points.add_probabilities(pool.share());
    }
  }
  return calibrator;
}

}  // namespace tabserve
