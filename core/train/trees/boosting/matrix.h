#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hwy/aligned_allocator.h"

#include "tabserve/train/trees/bins.h"
#include "tabserve/train/trees/boosting/sums.h"

namespace tabserve::trees {

using BoostingColumn = BinnedColumn<uint8_t>;

// The binned columns, laid out for building histograms. A histogram is an array with the sums of
// every bin of every column. Immutable.
//
// The bytes are stored row by row, so that a scattered row costs one cache line, in panels of a few
// dozen. Columns with few bins share a byte, and so are counted with one addition.
class BinMatrix {
 public:
  BinMatrix(std::vector<BoostingColumn> columns, size_t rows);

  std::span<const BoostingColumn> columns() const { return columns_; }
  size_t panel_count() const { return panels_.size(); }

  size_t histogram_size() const { return histogram_size_; }
  // Where a column's bins are in a histogram.
  size_t offset_of(int column) const { return offsets_[column]; }

  struct Rows {
    std::span<const RowIndex> rows;
    // By row.
    const Sums* gradients;
  };

  // Sets the bins of those of the panel's columns that are flagged in `is_used`.
  void Count(size_t panel, const Rows& rows, std::span<const uint8_t> is_used,
             Sums* histogram) const;

 private:
  // Its byte has a digit for each of the columns, the first being the lowest.
  struct Bundle {
    std::vector<int> columns;
    size_t values = 1;
    // In its panel's rows.
    size_t place = 0;
  };

  struct Panel {
    std::vector<Bundle> bundles;
    size_t row_bytes;
    hwy::AlignedFreeUniquePtr<uint8_t[]> bytes;
  };

  std::vector<Bundle> MakeBundles(size_t rows) const;
  void Fill(Panel& panel, size_t rows) const;
  void Unbundle(const Bundle& bundle, Sums* joint, Sums* histogram) const;

  std::vector<BoostingColumn> columns_;
  std::vector<Panel> panels_;
  std::vector<size_t> offsets_;
  size_t histogram_size_ = 0;
};

}  // namespace tabserve::trees
