#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tabserve/base/buffer.h"
#include "tabserve/train/data/dataset.h"
#include "tabserve/train/linear/solver/kernels.h"
#include "tabserve/v1/fitted/linear.pb.h"

namespace tabserve::linear {

// For each of a design's features in turn, one value for each score.
using Vector = std::vector<double>;

// The matrix of features that a linear model is fitted to, in a form that suits the solver.
//
// Feature 0 is the intercept. The numbers follow, centered and scaled into [-1, 1]; then a few
// features that are always 0; then the groups of indicators, narrowest first, which are never
// expanded. Immutable, so the fits of a search share one.
class Design {
 public:
  // Rows are taken a tile at a time. The size is no power of two, which spreads a tile's columns
  // over the cache.
  static constexpr size_t kTileRows = 200;

  // Given a tile's first row and its scores, row by row, replaces each with a factor, and returns
  // any amount that is to be summed over the tiles.
  using TileFunction = absl::FunctionRef<double(size_t first_row, std::span<double> scores)>;
  // Fills `out` with one score's weights for the rows from `first_row` on.
  using WeightFunction =
      absl::FunctionRef<void(size_t score, size_t first_row, std::span<double> out)>;

  // The first features, up to the end of some group.
  struct Prefix {
    size_t features = 0;
    size_t groups = 0;
  };

  Design(const Dataset& data, bool has_intercept);

  size_t rows() const { return rows_; }
  size_t features() const { return scales_.size(); }
  size_t dense_features() const { return dense_; }
  size_t groups() const { return group_ends_.size(); }
  bool has_intercept() const { return has_intercept_; }
  // What each feature was divided by. 0 for the intercept and for features that are always 0.
  std::span<const double> scales() const { return scales_; }

  // The numbers, and as many groups as have at most this many indicators among them.
  Prefix PrefixWith(size_t indicators) const;

  // In one pass, sets `out` to X' f(X coefficients). Returns the sum of what `f` returned.
  double Sweep(const Vector& coefficients, TileFunction f, Vector& out) const;
  // The diagonal of X' W X for each score.
  Vector Diagonal(size_t scores, WeightFunction weights) const;
  // X' W X for one score and the prefix's features, row by row. Only its lower triangle is valid.
  Vector Gram(Prefix prefix, size_t score, WeightFunction weights) const;

  // The same model in terms of the dataset's own features.
  fitted::LinearModel ToModel(const Vector& coefficients) const;

 private:
  friend class RoundedDesign;

  struct Tile {
    size_t first_row;
    size_t rows;
    // Column by column, kTileRows apart.
    const double* numbers;
    Indicators indicators;
  };

  void CopyNumbers(std::span<const double> cells, size_t feature);
  void CopyIndicators(const Dataset& data, std::span<const size_t> fields,
                      std::span<const size_t> first_features);
  size_t tiles() const { return (rows_ + kTileRows - 1) / kTileRows; }
  Tile TileAt(size_t index) const;
  // Lets `add` add each tile's share to `out`, on all threads but in a fixed order.
  double SumOverTiles(
      size_t work_per_row, size_t scratch_per_row, Vector& out,
      absl::FunctionRef<double(const Tile&, double* scratch, double* sums)> add) const;
  void Multiply(const Tile& tile, const Vector& coefficients, double* scores) const;
  void AddTransposed(const Tile& tile, const double* factors, size_t scores, double* sums) const;
  // The part of that which concerns the groups.
  void AddIndicators(const Tile& tile, const double* factors, size_t scores, double* sums) const;

  size_t rows_;
  bool has_intercept_;
  // The intercept and the numbers. Rows that have no indicator in a group point at the feature
  // after these, whose sums are then discarded: that saves a branch.
  size_t dense_ = 1;
  size_t first_indicator_ = 0;
  std::vector<size_t> group_ends_;
  std::vector<double> centers_;
  std::vector<double> scales_;
  // For each of the dataset's features, its position here.
  std::vector<size_t> positions_;
  Buffer<double> numbers_;
  Buffer<uint32_t> indicators_;
};

}  // namespace tabserve::linear
