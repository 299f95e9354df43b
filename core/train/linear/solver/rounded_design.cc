#include "tabserve/train/linear/solver/rounded_design.h"

#include <algorithm>

#include "tabserve/base/memory.h"
#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/train/parallel.h"

namespace tabserve::linear {

RoundedDesign::RoundedDesign(const Design& design) : design_(design) {
  constexpr size_t kColumnsAtOnce = 16;
  const size_t width = design.dense_features();
  float* const cells = RoomFor((design.rows() + FloatRows::kPadding) * width, cells_);
  ParallelFor(design.tiles(), [&](size_t index) {
    const Design::Tile tile = design.TileAt(index);
    for (size_t first = 0; first < width; first += kColumnsAtOnce) {
      const size_t end = std::min(width, first + kColumnsAtOnce);
      for (size_t row = 0; row < tile.rows; ++row) {
        float* out = cells + (tile.first_row + row) * width;
        for (size_t i = first; i < end; ++i) out[i] = tile.numbers[i * Design::kTileRows + row];
      }
    }
  });
}

void RoundedDesign::MultiplyByGram(const Vector& direction, Design::WeightFunction weights,
                                   Vector& out) const {
  const size_t width = design_.dense_features();
  const auto add = [&](const Design::Tile& tile, double* scores, double* sums) {
    double* weight = scores + Design::kTileRows;
    weights(0, tile.first_row, {weight, tile.rows});
    std::fill_n(scores, tile.rows, 0);
    AddGathered(tile.indicators, direction.data(), 1, scores);
    AddWeightedProjections({RowsOf(tile), tile.rows, width}, direction.data(), weight, scores,
                           sums);
    design_.AddIndicators(tile, scores, 1, sums);
    return 0.0;
  };
  out.resize(direction.size());
  design_.SumOverTiles(width + design_.groups(), 2, out, add);
}

Vector RoundedDesign::Diagonal(Design::WeightFunction weights) const {
  const size_t width = design_.dense_features();
  const auto add = [&](const Design::Tile& tile, double* weight, double* sums) {
    weights(0, tile.first_row, {weight, tile.rows});
    Vectorized([=, rows = tile.rows, first = RowsOf(tile)] {
      for (size_t row = 0; row < rows; ++row) {
        const float* cells = first + row * width;
        const double own = weight[row];
        for (size_t i = 0; i < width; ++i) sums[i] += own * cells[i] * cells[i];
      }
    });
    design_.AddIndicators(tile, weight, 1, sums);
    return 0.0;
  };
  Vector diagonal(design_.features());
  design_.SumOverTiles(width + design_.groups(), 1, diagonal, add);
  return diagonal;
}

}  // namespace tabserve::linear
