#include "tabserve/train/steps/missing/filled_matrix.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tabserve/runtime/math/product.h"
#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

// X'X, for a matrix whose rows `write_row` gives.
std::vector<double> SumProducts(size_t rows, size_t width,
                                absl::FunctionRef<void(size_t row, double* cells)> write_row) {
  constexpr size_t kTileRows = 128;
  constexpr size_t kWorkPerPart = 1 << 20;
  const size_t parts = std::clamp<size_t>(rows * width * width / kWorkPerPart, 1, 8);
  std::vector<std::vector<double>> sums(parts, std::vector<double>(width * width));
  ParallelFor(parts, [&](size_t part) {
    Buffer<double> tile(kTileRows * width);
    const size_t end = rows * (part + 1) / parts;
    for (size_t first = rows * part / parts; first < end; first += kTileRows) {
      const size_t count = std::min(kTileRows, end - first);
      for (size_t i = 0; i < count; ++i) write_row(first + i, &tile[i * width]);
      AddProduct({.rows = width,
                  .columns = width,
                  .depth = count,
                  .left = tile.data(),
                  .left_stride = 1,
                  .left_column_stride = width,
                  .right = tile.data(),
                  .right_stride = width,
                  .out = sums[part].data(),
                  .out_stride = width});
    }
  });
  for (size_t part = 1; part < parts; ++part) {
    std::ranges::transform(sums[0], sums[part], sums[0].begin(), std::plus());
  }
  return std::move(sums[0]);
}

}  // namespace

FilledMatrix::FilledMatrix(const Dataset& numbers, std::span<const double> initial)
    : features_(initial.size()), stride_(features_ + 1), gap_rows_(features_) {
  std::vector<std::span<const double>> columns;
  for (size_t feature = 0; feature < features_; ++feature) {
    columns.push_back(numbers.cells<double>(feature));
    centers_.push_back(MeanOf(columns.back()));
  }
  const auto write_row = [&](size_t row, double* cells) {
    for (size_t feature = 0; feature < features_; ++feature) {
      const double cell = columns[feature][row];
      cells[feature] = (IsMissing(cell) ? initial[feature] : cell) - centers_[feature];
    }
    cells[features_] = 1;
  };
  products_ = SumProducts(numbers.rows(), stride_, write_row);

  RowIndex stored = 0;
  for (size_t row = 0; row < numbers.rows(); ++row) {
    bool has_gaps = false;
    for (size_t feature = 0; feature < features_; ++feature) {
      if (!IsMissing(columns[feature][row])) continue;
      gap_rows_[feature].push_back(stored);
      has_gaps = true;
    }
    if (!has_gaps) continue;
    cells_.resize(cells_.size() + stride_);
    write_row(row, Row(stored++).data());
  }
  changes_.resize(stored);
}

std::vector<double> FilledMatrix::ProductsOf(std::span<const RowIndex> rows) {
  return SumProducts(rows.size(), stride_,
                     [&](size_t i, double* cells) { std::ranges::copy(Row(rows[i]), cells); });
}

std::optional<LinearEstimate> FilledMatrix::Regress(size_t feature) {
  std::vector<double> observed = ProductsOf(gap_rows_[feature]);
  std::ranges::transform(products_, observed, observed.begin(), std::minus());
  std::optional<LinearEstimate> estimate = FitBayesianRidge(observed, features_, feature);
  if (estimate) {
    estimate->intercept +=
        centers_[feature] -
        std::inner_product(centers_.begin(), centers_.end(), estimate->coefficients.begin(), 0.0);
  }
  return estimate;
}

void FilledMatrix::Refill(size_t feature, const LinearEstimate& estimate, Extremes limits) {
  const std::vector<double>& weights = estimate.coefficients;
  const double at_centers =
      std::inner_product(weights.begin(), weights.end(), centers_.begin(), estimate.intercept);
  std::vector<double> growth(stride_);
  for (const RowIndex position : gap_rows_[feature]) {
    const std::span<double> row = Row(position);
    const double value =
        std::transform_reduce(weights.begin(), weights.end(), row.begin(), at_centers);
    const double cell = std::clamp(value, limits.min, limits.max) - centers_[feature];
    const double change = cell - row[feature];
    for (size_t other = 0; other < stride_; ++other) growth[other] += change * row[other];
    growth[feature] += change * cell;
    row[feature] = cell;
    changes_[position] += std::abs(change);
  }
  for (size_t other = 0; other < stride_; ++other) {
    products_[feature * stride_ + other] += growth[other];
    products_[other * stride_ + feature] = products_[feature * stride_ + other];
  }
}

double FilledMatrix::TakeLargestChange() {
  const double largest = ExtremesOf(changes_).max;
  std::ranges::fill(changes_, 0);
  return largest;
}

}  // namespace tabserve
