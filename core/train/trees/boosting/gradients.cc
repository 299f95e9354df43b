#include "tabserve/train/trees/boosting/gradients.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/memory.h"
#include "tabserve/base/status.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/trees/boosting/kernels.h"

namespace tabserve::trees {
namespace {

constexpr size_t kBlockRows = 512;
constexpr size_t kChunkRows = 8 * kBlockRows;

// Totals are scaled to this, which leaves room for them to grow by half, and for rounding.
constexpr double kUsualTotal = 0x1p30;

double UnitFor(double total) { return std::max(total, 1e-200) / kUsualTotal; }

bool Suits(double unit, double total) {
  return UnitFor(total) <= 1.5 * unit && UnitFor(total) >= unit / 4;
}

}  // namespace

Gradients::Gradients(const Loss& loss) : loss_(loss), next_units_(loss.score_count()) {
  RoomFor(loss.score_count() * loss.rows(), sums_);
}

// The totals are known only after a pass over the rows. But they change little from one round to
// the next, so the units that would have been best for the last round mostly do.
absl::Status Gradients::Update(std::span<const double> scores) {
  for (bool units_suit = false; !units_suit;) {
    units_ = next_units_;
    const std::vector<Units> totals = Round(scores);
    units_suit = true;
    for (size_t score = 0; score < totals.size(); ++score) {
      const auto [gradient, hessian] = totals[score];
      if (!std::isfinite(gradient + hessian)) {
        return InputError(
            "the loss is no longer finite. Lower learning_rate, or scale the target down.");
      }
      units_suit &=
          Suits(units_[score].gradient, gradient) && Suits(units_[score].hessian, hessian);
      next_units_[score] = {UnitFor(gradient), UnitFor(hessian)};
    }
  }
  return absl::OkStatus();
}

std::vector<Units> Gradients::Round(std::span<const double> scores) {
  const size_t score_count = loss_.score_count();
  const size_t chunks = (loss_.rows() + kChunkRows - 1) / kChunkRows;
  std::vector<Units> totals(chunks * score_count, {0, 0});
  ParallelChunks(loss_.rows(), kChunkRows, [&](size_t begin, size_t end) {
    Buffer<double> table(score_count * kBlockRows);
    for (size_t first = begin; first < end; first += kBlockRows) {
      RoundBlock(scores, first, {table.data(), score_count * std::min(kBlockRows, end - first)},
                 &totals[begin / kChunkRows * score_count]);
    }
  });
  for (size_t i = score_count; i < totals.size(); ++i) {
    totals[i % score_count].gradient += totals[i].gradient;
    totals[i % score_count].hessian += totals[i].hessian;
  }
  totals.resize(score_count);
  return totals;
}

void Gradients::RoundBlock(std::span<const double> scores, size_t first, std::span<double> table,
                           Units* totals) {
  const size_t rows = table.size() / loss_.score_count();
  for (size_t score = 0; score < loss_.score_count(); ++score) {
    std::copy_n(&scores[score * loss_.rows() + first], rows, &table[score * rows]);
  }
  loss_.Predict(table);
  double gradients[kBlockRows];
  double hessians[kBlockRows];
  for (size_t score = 0; score < loss_.score_count(); ++score) {
    loss_.Differentiate(score, first, table.subspan(score * rows, rows), gradients, hessians);
    const Units added =
        Pack(gradients, hessians, units_[score], {&sums_[score * loss_.rows() + first], rows});
    totals[score].gradient += added.gradient;
    totals[score].hessian += added.hessian;
  }
}

}  // namespace tabserve::trees
