#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabserve/base/buffer.h"
#include "tabserve/runtime/plan/block.h"

namespace tabserve {
namespace fitted {
class TrainingRows;
}

// The cells of one row.
struct Point {
  std::span<const double> numbers;
  // One for each group of indicators. Distances are those of the expanded 0/1 features.
  std::span<const Code> codes;
};

// Rows that are compared with each other, each with its cells side by side.
class Points {
 public:
  // `cells_of` points to a field's cells. Any field that is not a number must hold codes.
  static Points FromColumns(std::span<const FieldKind> kinds, size_t rows,
                            absl::FunctionRef<const void*(size_t field)> cells_of);
  static Points FromBlock(std::span<const FieldKind> kinds, const Block& block);
  // Fails unless there are rows, and they have these fields, which are numbers or indicators.
  static absl::StatusOr<Points> FromMessage(const fitted::TrainingRows& rows, const Schema& fields);

  size_t size() const { return size_; }
  size_t dimensions() const { return dimensions_; }
  size_t groups() const { return groups_; }
  Point operator[](size_t row) const {
    return {{numbers_.data() + row * dimensions_, dimensions_},
            {codes_.data() + row * groups_, groups_}};
  }

  Points Take(std::span<const uint32_t> rows) const;
  // The mean of each dimension.
  std::vector<double> Center() const;

 private:
  Points(size_t size, size_t dimensions, size_t groups);

  size_t size_;
  size_t dimensions_;
  size_t groups_;
  Buffer<double> numbers_;
  Buffer<Code> codes_;
};

std::vector<FieldKind> KindsOf(const Schema& fields);

// How many indicators of a group differ between two rows.
inline int32_t DifferingIndicators(Code a, Code b) { return a == b ? 0 : (a >= 0) + (b >= 0); }

}  // namespace tabserve
