#include "tabserve/runtime/neighbors/points.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/neighbors.pb.h"

namespace tabserve {

Points::Points(size_t size, size_t dimensions, size_t groups)
    : size_(size),
      dimensions_(dimensions),
      groups_(groups),
      numbers_(size * dimensions),
      codes_(size * groups) {}

Points Points::FromColumns(std::span<const FieldKind> kinds, size_t rows,
                           absl::FunctionRef<const void*(size_t)> cells_of) {
  // The rows being written stay in the cache until they are whole.
  constexpr size_t kRowsAtOnce = 128;
  const size_t dimensions = std::ranges::count(kinds, FieldKind::kNumber);
  const size_t groups = kinds.size() - dimensions;
  Points points(rows, dimensions, groups);
  for (size_t begin = 0; begin < rows; begin += kRowsAtOnce) {
    const size_t end = std::min(rows, begin + kRowsAtOnce);
    double* numbers = points.numbers_.data();
    Code* codes = points.codes_.data();
    for (size_t field = 0; field < kinds.size(); ++field) {
      if (kinds[field] == FieldKind::kNumber) {
        const auto* cells = static_cast<const double*>(cells_of(field));
        for (size_t row = begin; row < end; ++row) numbers[row * dimensions] = cells[row];
        ++numbers;
      } else {
        const auto* cells = static_cast<const Code*>(cells_of(field));
        for (size_t row = begin; row < end; ++row) {
          codes[row * groups] = std::max(cells[row], kNoIndicator);
        }
        ++codes;
      }
    }
  }
  return points;
}

Points Points::FromBlock(std::span<const FieldKind> kinds, const Block& block) {
  return FromColumns(kinds, block.rows(),
                     [&](size_t field) { return block.input<std::byte>(field).data(); });
}

absl::StatusOr<Points> Points::FromMessage(const fitted::TrainingRows& rows, const Schema& fields) {
  size_t groups = 0;
  for (const Field& field : fields) {
    if (field.kind == FieldKind::kIndicators) {
      ++groups;
    } else {
      RETURN_IF_ERROR(CheckKind(field, FieldKind::kNumber));
    }
  }
  if (rows.count() < 1 || fields.empty()) return InputError("it has no training rows");
  const size_t count = rows.count();
  const size_t dimensions = fields.size() - groups;
  RETURN_IF_ERROR(CheckCount("numbers", rows.numbers_size(), count * dimensions));
  RETURN_IF_ERROR(CheckCount("indicators", rows.indicators_size(), count * groups));
  std::vector<const void*> columns;
  size_t numbers = 0;
  for (const Field& field : fields) {
    if (field.kind == FieldKind::kNumber) {
      columns.push_back(rows.numbers().data() + numbers++ * count);
    } else {
      columns.push_back(rows.indicators().data() + (columns.size() - numbers) * count);
    }
  }
  return FromColumns(KindsOf(fields), count, [&](size_t field) { return columns[field]; });
}

Points Points::Take(std::span<const uint32_t> rows) const {
  Points taken(rows.size(), dimensions_, groups_);
  for (size_t i = 0; i < rows.size(); ++i) {
    const Point point = (*this)[rows[i]];
    std::ranges::copy(point.numbers, taken.numbers_.data() + i * dimensions_);
    std::ranges::copy(point.codes, taken.codes_.data() + i * groups_);
  }
  return taken;
}

std::vector<double> Points::Center() const {
  std::vector<double> center(dimensions_);
  const double share = 1.0 / size_;
  for (size_t row = 0; row < size_; ++row) {
    for (size_t i = 0; i < dimensions_; ++i) center[i] += share * numbers_[row * dimensions_ + i];
  }
  return center;
}

std::vector<FieldKind> KindsOf(const Schema& fields) {
  std::vector<FieldKind> kinds;
  for (const Field& field : fields) kinds.push_back(field.kind);
  return kinds;
}

}  // namespace tabserve
