// Trees are grown on small integers that stand for ranges of numbers, categories or indicators.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"

namespace tabserve::trees {

// What the bins of a column stand for.
//  - A number's bins ascend. If it has gaps, they are in one more bin at the end.
//  - A category has a bin for each value that occurs, the missing one included. Bin 0 holds unknown
//    values and, where there are very many, the rare ones, which then have no bin of their own.
//  - A group of indicators has a bin for each, and takes several columns if it is wide. Bin 0 holds
//    the rows that have none of the column's indicators.
struct Bins {
  FieldKind kind = FieldKind::kNumber;
  // The column's feature, or its first.
  int feature = 0;
  int count = 0;
  // A number's least and greatest value in each bin.
  std::vector<double> lows;
  std::vector<double> highs;
  // A category's code for each bin.
  std::vector<Code> codes;

  int number_bins() const { return static_cast<int>(lows.size()); }
  int feature_count() const { return kind == FieldKind::kIndicators ? count - 1 : 1; }
  int FeatureOf(int bin) const {
    return kind == FieldKind::kIndicators ? feature + bin - 1 : feature;
  }
  // A threshold halfway between a number's bin and a higher one.
  double Between(int bin, int higher_bin) const;
};

// Cell is uint8_t or uint16_t.
template <typename Cell>
struct BinnedColumn {
  Bins bins;
  std::shared_ptr<const Buffer<Cell>> cells;
};

// One bin for each distinct number, or if they are more than `most_bins`, bins of about equal size.
template <typename Cell>
BinnedColumn<Cell> BinNumbers(std::span<const double> numbers, int feature, int most_bins);

// Bins every field but those in `left_out`, which ascend.
template <typename Cell>
std::vector<BinnedColumn<Cell>> BinDataset(const Dataset& data, int most_number_bins,
                                           std::span<const int> left_out = {});

// How many rows have each code of a category field, by PlaceOf.
std::vector<uint32_t> CountPlaces(const Dataset& data, int field);

// A way to divide a column's bins.
struct BinSplit {
  int column = -1;
  // A number's last bin on the left, or the one indicator that goes right.
  int bin = 0;
  double threshold = 0;
  bool missing_goes_left = false;
  // A category's bins on the left, which never include bin 0.
  std::vector<uint16_t> left_bins;
};

// The side of each bin of a number or a group of indicators, computed without a branch.
class BinTest {
 public:
  BinTest(const Bins& bins, const BinSplit& split);

  bool GoesLeft(int bin) const { return (bin <= last_left_) != (bin == exception_); }

 private:
  int last_left_;
  int exception_;
};

}  // namespace tabserve::trees
