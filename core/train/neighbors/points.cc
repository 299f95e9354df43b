#include "tabserve/train/neighbors/points.h"

#include <algorithm>

#include "tabserve/base/status.h"
#include "tabserve/v1/fitted/neighbors.pb.h"

namespace tabserve {
namespace {

template <typename T>
void StoreFields(const Dataset& data, FieldKind kind, google::protobuf::RepeatedField<T>& out) {
  out.Reserve(data.rows() * std::ranges::count(data.schema, kind, &Field::kind));
  for (size_t field = 0; field < data.schema.size(); ++field) {
    if (data.schema[field].kind != kind) continue;
    std::ranges::copy(data.cells<T>(field), out.AddNAlreadyReserved(data.rows()));
  }
}

}  // namespace

Points PointsOf(const Dataset& data) {
  return Points::FromColumns(KindsOf(data.schema), data.rows(),
                             [&](size_t field) { return data.columns[field].get(); });
}

absl::Status StoreRows(const Dataset& data, fitted::TrainingRows& rows) {
  constexpr size_t kMostCells = 250'000'000;
  if (data.rows() * data.schema.size() > kMostCells) {
    return InputError("it would copy ", data.rows(), " rows of ", data.schema.size(),
                      " columns into the artifact, which passes the limit of ", kMostCells,
                      " cells. Use fewer rows or columns.");
  }
  rows.set_count(data.rows());
  StoreFields(data, FieldKind::kNumber, *rows.mutable_numbers());
  StoreFields(data, FieldKind::kIndicators, *rows.mutable_indicators());
  return absl::OkStatus();
}

}  // namespace tabserve
