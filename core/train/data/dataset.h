// The rows that a learner fits on. Columns are immutable and shared, so copies are cheap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/plan/schema.h"

namespace tabserve {

using RowIndex = uint32_t;

// What is known of each row besides its features. A vector that does not apply is empty.
struct RowFacts {
  // The value to predict, or the position of the row's class.
  std::vector<double> target;
  std::vector<double> weights;
  // Rows of one group stay on one side of every split.
  std::vector<int32_t> groups;
  // Splits train on lower values and test on higher ones. The rows are not sorted by it.
  std::vector<double> order;
  // The row of the table that each row is, or that a resampler made it from.
  std::vector<RowIndex> origin;
  // 1 where a resampler made or repeated the row.
  std::vector<uint8_t> is_synthetic;

  size_t rows() const { return target.size(); }
  int class_of(size_t row) const { return static_cast<int>(target[row]); }
  double weight_of(size_t row) const { return weights.empty() ? 1 : weights[row]; }
  RowFacts Take(std::span<const RowIndex> rows) const;
  void Append(const RowFacts& more);
};

// One field's cells, in the cell type of its kind. Text cells point into the table that was read.
using Cells = std::shared_ptr<const void>;

template <typename T>
Cells MakeCells(Buffer<T> cells) {
  auto owner = std::make_shared<const Buffer<T>>(std::move(cells));
  return Cells(owner, owner->data());
}

struct Dataset {
  Schema schema;
  // One for each field.
  std::vector<Cells> columns;
  std::shared_ptr<const RowFacts> facts;

  size_t rows() const { return facts->rows(); }

  template <typename T>
  std::span<const T> cells(size_t field) const {
    return {static_cast<const T*>(columns[field].get()), rows()};
  }

  void Append(Field field, Cells cells) {
    schema.push_back(std::move(field));
    columns.push_back(std::move(cells));
  }

  // Those rows, in that order, repeats included. Copies the cells.
  Dataset TakeRows(std::span<const RowIndex> rows) const;
  // Those fields, in that order. Shares the cells.
  Dataset TakeFields(std::span<const int> fields) const;

  bool IsMissingAt(size_t field, size_t row) const;
  // Row 0 of each field, for Program::Run.
  std::vector<const void*> Pointers() const;
};

}  // namespace tabserve
