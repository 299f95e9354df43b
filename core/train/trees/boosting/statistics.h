// Ordered target statistics (Prokhorenkova et al., 2018) stand in for a category column that has
// too many values to split on. The training rows are shuffled, and each is given the mean target of
// the earlier rows with its value, so that its own target never enters its features.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tabserve/train/data/dataset.h"
#include "tabserve/train/trees/boosting/loss.h"

namespace tabserve::trees {

struct Statistic {
  int field;
  // For each row. One that is not a training row gets its entry of `by_place`.
  Buffer<double> cells;
  // What rows get when they are predicted, by PlaceOf their code.
  std::vector<double> by_place;
};

// The category fields in which more than `most_values` values occur.
std::vector<int> FieldsWithManyValues(const Dataset& data, int most_values);

class OrderedStatistics {
 public:
  // `data` and `loss` must outlive this.
  OrderedStatistics(const Dataset& data, const Loss& loss, std::span<const RowIndex> training,
                    uint64_t seed);

  // How many other training rows have the value, and then the mean for each score.
  static size_t PerField(const Loss& loss) { return 1 + loss.score_count(); }
  Statistic Make(int field, size_t index) const;

 private:
  Statistic Frequency(int field) const;
  Statistic Mean(int field, size_t score) const;
  // Fills the cells of all rows from `by_place`.
  void LookUp(Statistic& statistic) const;
  // Rows of one group, and copies of one row, know too much about each other's targets.
  uint64_t KinOf(RowIndex row) const;

  const Dataset& data_;
  const Loss& loss_;
  // The training rows, shuffled with kin kept together.
  std::vector<RowIndex> order_;
  // Where each set of kin ends in that order.
  std::vector<size_t> kin_ends_;
};

}  // namespace tabserve::trees
