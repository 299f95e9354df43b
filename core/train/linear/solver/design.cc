#include "tabserve/train/linear/solver/design.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "tabserve/base/memory.h"
#include "tabserve/runtime/math/product.h"
#include "tabserve/train/parallel.h"

namespace tabserve::linear {
namespace {

size_t RoundUp(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

// The median of a sample. Unlike a mean it ignores outliers, and turns a constant into exact zeros.
double TypicalValue(std::span<const double> cells) {
  std::array<double, 63> sample;
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = cells[i * cells.size() / sample.size()];
  const auto middle = sample.begin() + sample.size() / 2;
  std::ranges::nth_element(sample, middle);
  return *middle;
}

}  // namespace

Design::Design(const Dataset& data, bool has_intercept)
    : rows_(data.rows()), has_intercept_(has_intercept) {
  const Schema& schema = data.schema;
  std::vector<size_t> numbers;
  std::vector<size_t> groups;
  std::vector<size_t> first_features(schema.size());
  for (size_t field = 0; field < schema.size(); ++field) {
    const bool is_number = schema[field].kind == FieldKind::kNumber;
    (is_number ? numbers : groups).push_back(field);
    if (is_number) first_features[field] = dense_++;
  }
  first_indicator_ = RoundUp(dense_ + 2, 4);
  centers_.resize(dense_);
  scales_.resize(first_indicator_);
  std::ranges::stable_sort(groups, {}, [&](size_t field) { return schema[field].width(); });
  for (const size_t field : groups) {
    first_features[field] = scales_.size();
    scales_.resize(scales_.size() + schema[field].width(), 1);
    group_ends_.push_back(scales_.size());
  }
  for (size_t field = 0; field < schema.size(); ++field) {
    for (size_t i = 0; i < schema[field].width(); ++i) {
      positions_.push_back(first_features[field] + i);
    }
  }

  RoomFor(RoundUp(rows_, kTileRows) * dense_, numbers_);
  for (size_t row = 0; row < rows_; row += kTileRows) {
    std::fill_n(&numbers_[row * dense_], kTileRows, has_intercept ? 1 : 0);
  }
  ParallelChunks(numbers.size(), 1 + 20'000 / rows_, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) CopyNumbers(data.cells<double>(numbers[i]), i + 1);
  });
  CopyIndicators(data, groups, first_features);
}

void Design::CopyNumbers(std::span<const double> cells, size_t feature) {
  const double center = has_intercept_ ? TypicalValue(cells) : 0;
  double extent = 0;
  for (const double cell : cells) extent = std::max(extent, std::abs(cell - center));
  // A penalty is divided by the square of the scale, and must stay finite.
  const double scale = std::max(extent, 1e-100);
  centers_[feature] = center;
  scales_[feature] = extent == 0 ? 0 : scale;
  const double inverse = 1 / scale;
  for (size_t first = 0; first < rows_; first += kTileRows) {
    double* out = &numbers_[first * dense_ + feature * kTileRows];
    const size_t count = std::min(kTileRows, rows_ - first);
    for (size_t row = 0; row < count; ++row) out[row] = (cells[first + row] - center) * inverse;
  }
}

void Design::CopyIndicators(const Dataset& data, std::span<const size_t> fields,
                            std::span<const size_t> first_features) {
  indicators_.resize(rows_ * groups());
  ParallelChunks(fields.empty() ? 0 : rows_, 2048, [&](size_t begin, size_t end) {
    for (size_t group = 0; group < fields.size(); ++group) {
      const std::span<const Code> codes = data.cells<Code>(fields[group]);
      const size_t first = first_features[fields[group]];
      for (size_t row = begin; row < end; ++row) {
        indicators_[row * fields.size() + group] = codes[row] < 0 ? dense_ : first + codes[row];
      }
    }
  });
}

Design::Prefix Design::PrefixWith(size_t indicators) const {
  const auto end = std::ranges::upper_bound(group_ends_, first_indicator_ + indicators);
  const size_t groups = end - group_ends_.begin();
  return {groups == 0 ? first_indicator_ : group_ends_[groups - 1], groups};
}

Design::Tile Design::TileAt(size_t index) const {
  const size_t first = index * kTileRows;
  const size_t count = std::min(kTileRows, rows_ - first);
  return {first, count, &numbers_[first * dense_],
          Indicators{indicators_.data() + first * groups(), count, groups(), groups()}};
}

double Design::SumOverTiles(size_t work_per_row, size_t scratch_per_row, Vector& out,
                            absl::FunctionRef<double(const Tile&, double*, double*)> add) const {
  // Each part must be worth a task, and worth its own copy of the sums.
  const size_t tiles = this->tiles();
  const size_t worthwhile = rows_ * work_per_row / std::max<size_t>(100'000, 16 * out.size());
  const size_t affordable = (size_t{1} << 23) / out.size();
  const size_t parts =
      std::bit_floor(std::clamp<size_t>(std::min({tiles, worthwhile, affordable}), 1, 32));

  std::vector<Vector> others(parts - 1);
  std::vector<double> totals(parts);
  ParallelFor(parts, [&](size_t part) {
    Vector& sums = part == 0 ? out : others[part - 1];
    sums.assign(out.size(), 0);
    Buffer<double> scratch(scratch_per_row * kTileRows);
    double total = 0;
    for (size_t tile = tiles * part / parts; tile < tiles * (part + 1) / parts; ++tile) {
      total += add(TileAt(tile), scratch.data(), sums.data());
    }
    totals[part] = total;
  });
  for (const Vector& sums : others) std::ranges::transform(out, sums, out.begin(), std::plus());
  return std::accumulate(totals.begin(), totals.end(), 0.0);
}

void Design::Multiply(const Tile& tile, const Vector& coefficients, double* scores) const {
  const size_t width = coefficients.size() / features();
  std::fill_n(scores, tile.rows * width, 0);
  // Vectors run along the rows if there is one score, and along the scores if there are more.
  if (width == 1) {
    // A few columns at a time, so that a wide tile is read from memory nearly in order.
    constexpr size_t kColumns = 8;
    for (size_t first = 0; first < dense_; first += kColumns) {
      AddProduct({.rows = 1,
                  .columns = tile.rows,
                  .depth = std::min(kColumns, dense_ - first),
                  .left = &coefficients[first],
                  .right = tile.numbers + first * kTileRows,
                  .right_stride = kTileRows,
                  .out = scores});
    }
  } else {
    AddProduct({.rows = tile.rows,
                .columns = width,
                .depth = dense_,
                .left = tile.numbers,
                .left_stride = 1,
                .left_column_stride = kTileRows,
                .right = coefficients.data(),
                .right_stride = width,
                .out = scores,
                .out_stride = width});
  }
  AddGathered(tile.indicators, coefficients.data(), width, scores);
}

void Design::AddTransposed(const Tile& tile, const double* factors, size_t scores,
                           double* sums) const {
  if (scores == 1) {
    // The last columns are those that are still in the cache.
    for (size_t feature = dense_; feature-- > 0;) {
      sums[feature] += Dot(tile.numbers + feature * kTileRows, factors, tile.rows);
    }
  } else {
    AddProduct({.rows = dense_,
                .columns = scores,
                .depth = tile.rows,
                .left = tile.numbers,
                .left_stride = kTileRows,
                .right = factors,
                .right_stride = scores,
                .out = sums,
                .out_stride = scores});
  }
  AddIndicators(tile, factors, scores, sums);
}

void Design::AddIndicators(const Tile& tile, const double* factors, size_t scores,
                           double* sums) const {
  AddScattered(tile.indicators, factors, scores, sums, scores);
  std::fill_n(sums + dense_ * scores, scores, 0);
}

double Design::Sweep(const Vector& coefficients, TileFunction f, Vector& out) const {
  const size_t scores = coefficients.size() / features();
  out.resize(coefficients.size());
  return SumOverTiles((dense_ + groups() + 8) * scores, scores, out,
                      [&](const Tile& tile, double* values, double* sums) {
                        Multiply(tile, coefficients, values);
                        const double amount = f(tile.first_row, {values, tile.rows * scores});
                        AddTransposed(tile, values, scores, sums);
                        return amount;
                      });
}

Vector Design::Diagonal(size_t scores, WeightFunction weights) const {
  const auto add = [&](Tile tile, double* squares, double* sums) {
    double* factors = squares + dense_ * kTileRows;
    std::array<double, kTileRows> column;
    for (size_t score = 0; score < scores; ++score) {
      weights(score, tile.first_row, {column.data(), tile.rows});
      for (size_t row = 0; row < tile.rows; ++row) factors[row * scores + score] = column[row];
    }
    for (size_t first = 0; first < dense_ * kTileRows; first += kTileRows) {
      for (size_t i = first; i < first + tile.rows; ++i) {
        squares[i] = tile.numbers[i] * tile.numbers[i];
      }
    }
    tile.numbers = squares;
    AddTransposed(tile, factors, scores, sums);
    return 0.0;
  };
  Vector diagonal(features() * scores);
  SumOverTiles((dense_ + groups()) * scores, dense_ + scores, diagonal, add);
  return diagonal;
}

Vector Design::Gram(Prefix prefix, size_t score, WeightFunction weights) const {
  const size_t size = prefix.features;
  const size_t width = first_indicator_;
  // This spare feature's column collects each indicator's total weight: its diagonal cell.
  const size_t totals = dense_ + 1;
  const auto add = [&](Tile tile, double* weighted, double* sums) {
    std::array<double, kTileRows> weight;
    weights(score, tile.first_row, {weight.data(), tile.rows});
    for (size_t row = 0; row < tile.rows; ++row) {
      double* out = weighted + row * width;
      std::fill_n(out + width - 4, 4, 0);
      out[dense_] = 0;
      const double own = out[totals] = weight[row];
#pragma GCC unroll 4
      for (size_t i = 0; i < dense_; ++i) out[i] = own * tile.numbers[i * kTileRows + row];
    }
    // Bands of the matrix stop at the diagonal, which saves nearly half of the work.
    ParallelChunks(dense_, width > 200 ? 80 : 20, [&](size_t begin, size_t end) {
      AddProduct({.rows = end - begin,
                  .columns = RoundUp(end, 4),
                  .depth = tile.rows,
                  .left = tile.numbers + begin * kTileRows,
                  .left_stride = kTileRows,
                  .right = weighted,
                  .right_stride = width,
                  .out = sums + begin * size,
                  .out_stride = size});
    });
    tile.indicators.groups = prefix.groups;
    AddScattered(tile.indicators, weighted, width, sums, size);
    AddPairs(tile.indicators, weight.data(), sums, size);
    return 0.0;
  };
  Vector gram(size * size);
  const size_t entries = dense_ + prefix.groups;
  SumOverTiles(entries * entries / 2, width, gram, add);
  for (size_t i = width; i < size; ++i) gram[i * size + i] = gram[i * size + totals];
  for (const size_t spare : {dense_, totals}) {
    for (size_t i = 0; i < size; ++i) gram[spare * size + i] = gram[i * size + spare] = 0;
  }
  return gram;
}

fitted::LinearModel Design::ToModel(const Vector& coefficients) const {
  const size_t scores = coefficients.size() / features();
  fitted::LinearModel model;
  model.mutable_coefficients()->Reserve(scores * positions_.size());
  for (size_t score = 0; score < scores; ++score) {
    double intercept = has_intercept_ ? coefficients[score] : 0;
    for (const size_t feature : positions_) {
      const double scale = scales_[feature];
      const double coefficient = scale == 0 ? 0 : coefficients[feature * scores + score] / scale;
      if (feature < dense_) intercept -= coefficient * centers_[feature];
      model.add_coefficients(coefficient);
    }
    model.add_intercepts(intercept);
  }
  return model;
}

}  // namespace tabserve::linear
