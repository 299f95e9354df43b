#include "tabserve/train/linear/solver/loss.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/math/elementary.h"
#include "tabserve/train/linear/solver/design.h"

namespace tabserve::linear {
namespace {

using TileColumn = std::array<double, Design::kTileRows>;

// Odds below the exponential of this make no difference, and would bring slow subnormal numbers.
constexpr double kLeastLogOdds = -200;

// The logarithm of each class's total weight. A class without rows is as good as impossible.
std::vector<double> LogTotals(std::span<const double> classes, size_t class_count,
                              std::span<const double> weights) {
  std::vector<double> totals(class_count, 1e-15);
  for (size_t row = 0; row < classes.size(); ++row) {
    totals[static_cast<size_t>(classes[row])] += weights[row];
  }
  Log(totals, totals);
  return totals;
}

class Squared final : public Loss {
 public:
  Squared(std::vector<double> targets, std::vector<double> weights)
      : Loss(Kind::kSquared, targets.size() / weights.size()),
        targets_(std::move(targets)),
        weights_(std::move(weights)) {}

  double Differentiate(size_t first_row, std::span<double> values) override {
    TileColumn errors;
    const size_t size = values.size();
    const double* targets = &targets_[first_row * scores()];
    std::transform(values.begin(), values.end(), targets, values.begin(), std::minus());
    for (size_t row = 0, i = 0; i < size; ++row) {
      errors[row] = 0;
      for (const size_t end = i + scores(); i < end; ++i) errors[row] += values[i] * values[i];
    }
    ApplyCurvature(first_row, values);
    return Dot(errors.data(), &weights_[first_row], size / scores()) / 2;
  }

  void ApplyCurvature(size_t first_row, std::span<double> values) const override {
    for (size_t row = first_row, i = 0; i < values.size(); ++row) {
      for (const size_t end = i + scores(); i < end; ++i) values[i] *= weights_[row];
    }
  }

  void GetCurvature(size_t, size_t first_row, std::span<double> out) const override {
    std::copy_n(&weights_[first_row], out.size(), out.begin());
  }

  std::vector<double> Baseline() const override {
    std::vector<double> means(scores());
    const double total = std::reduce(weights_.begin(), weights_.end());
    for (size_t score = 0; score < scores(); ++score) {
      double sum = 0;
      for (size_t row = 0; row < weights_.size(); ++row) {
        sum += weights_[row] * targets_[row * scores() + score];
      }
      means[score] = sum / total;
    }
    return means;
  }

 private:
  std::vector<double> targets_;
  std::vector<double> weights_;
};

class Logistic final : public Loss {
 public:
  Logistic(std::span<const double> classes, std::vector<double> weights)
      : Loss(Kind::kLogistic, 1),
        classes_(classes),
        weights_(std::move(weights)),
        curvatures_(classes.size()) {}

  double Differentiate(size_t first_row, std::span<double> values) override {
    const size_t rows = values.size();
    const double* __restrict classes = &classes_[first_row];
    const double* __restrict weights = &weights_[first_row];
    double* __restrict curvatures = &curvatures_[first_row];
    double* __restrict scores = values.data();
    // The odds of the less likely class, from which all else follows without cancellation.
    TileColumn odds;
    TileColumn losses;
    for (size_t row = 0; row < rows; ++row) {
      odds[row] = std::max(-std::abs(scores[row]), kLeastLogOdds);
    }
    Exp({odds.data(), rows}, {odds.data(), rows});
    Log1p({odds.data(), rows}, {losses.data(), rows});
    for (size_t row = 0; row < rows; ++row) {
      const double sign = 1 - 2 * classes[row];
      const double wrongness = sign * scores[row];
      const double likelier = 1 / (1 + odds[row]);
      const double rarer = odds[row] * likelier;
      losses[row] += wrongness < 0 ? 0 : wrongness;
      scores[row] = weights[row] * sign * (wrongness < 0 ? rarer : likelier);
      curvatures[row] = weights[row] * rarer * likelier;
    }
    return Dot(losses.data(), weights, rows);
  }

  void ApplyCurvature(size_t first_row, std::span<double> values) const override {
    for (size_t row = 0; row < values.size(); ++row) values[row] *= curvatures_[first_row + row];
  }

  void GetCurvature(size_t, size_t first_row, std::span<double> out) const override {
    std::copy_n(&curvatures_[first_row], out.size(), out.begin());
  }

  std::vector<double> Baseline() const override {
    const std::vector<double> totals = LogTotals(classes_, 2, weights_);
    return {totals[1] - totals[0]};
  }

 private:
  std::span<const double> classes_;
  std::vector<double> weights_;
  Buffer<double> curvatures_;
};

class Softmax final : public Loss {
 public:
  Softmax(std::span<const double> classes, size_t class_count, std::vector<double> weights)
      : Loss(Kind::kSoftmax, class_count),
        classes_(classes),
        weights_(std::move(weights)),
        probabilities_(classes.size() * class_count) {}

  double Differentiate(size_t first_row, std::span<double> values) override {
    const size_t width = scores();
    const size_t rows = values.size() / width;
    const double* weights = &weights_[first_row];
    TileColumn shortfalls;
    for (size_t row = 0; row < rows; ++row) {
      const std::span<double> scores = values.subspan(row * width, width);
      const double highest = std::ranges::max(scores);
      shortfalls[row] = highest - scores[ClassOf(first_row + row)];
      for (double& score : scores) score = std::max(score - highest, kLeastLogOdds);
    }
    Exp(values, values);
    TileColumn totals;
    for (size_t row = 0; row < rows; ++row) {
      double* odds = &values[row * width];
      double* probabilities = &probabilities_[(first_row + row) * width];
      totals[row] = std::reduce(odds, odds + width);
      const double inverse = 1 / totals[row];
      for (size_t i = 0; i < width; ++i) {
        probabilities[i] = odds[i] * inverse;
        odds[i] = weights[row] * probabilities[i];
      }
      odds[ClassOf(first_row + row)] -= weights[row];
    }
    Log({totals.data(), rows}, {totals.data(), rows});
    return Dot(totals.data(), weights, rows) + Dot(shortfalls.data(), weights, rows);
  }

  void ApplyCurvature(size_t first_row, std::span<double> values) const override {
    const size_t width = scores();
    for (size_t row = 0; row < values.size() / width; ++row) {
      double* __restrict changes = &values[row * width];
      const double* __restrict probabilities = &probabilities_[(first_row + row) * width];
      const double weight = weights_[first_row + row];
      const double mean = std::transform_reduce(changes, changes + width, probabilities, 0.0);
      for (size_t i = 0; i < width; ++i) {
        changes[i] = weight * probabilities[i] * (changes[i] - mean);
      }
    }
  }

  void GetCurvature(size_t score, size_t first_row, std::span<double> out) const override {
    for (size_t row = 0; row < out.size(); ++row) {
      const double probability = probabilities_[(first_row + row) * scores() + score];
      out[row] = weights_[first_row + row] * probability * (1 - probability);
    }
  }

  std::vector<double> Baseline() const override { return LogTotals(classes_, scores(), weights_); }

 private:
  size_t ClassOf(size_t row) const { return static_cast<int>(classes_[row]); }

  std::span<const double> classes_;
  std::vector<double> weights_;
  Buffer<double> probabilities_;
};

}  // namespace

std::unique_ptr<Loss> SquaredLoss(std::vector<double> targets, std::vector<double> weights) {
  return std::make_unique<Squared>(std::move(targets), std::move(weights));
}

std::unique_ptr<Loss> LogLoss(std::span<const double> classes, size_t class_count,
                              std::vector<double> weights) {
  if (class_count == 2) return std::make_unique<Logistic>(classes, std::move(weights));
  return std::make_unique<Softmax>(classes, class_count, std::move(weights));
}

}  // namespace tabserve::linear
