#include "tabserve/train/data/dataset.h"

#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

template <typename Out, typename In>
Out Gather(const In& values, std::span<const RowIndex> rows) {
  Out taken(values.empty() ? 0 : rows.size());
  for (size_t i = 0; i < taken.size(); ++i) taken[i] = values[rows[i]];
  return taken;
}

// Calls `visit` with the field's cells as a span of their own type.
template <typename Visitor>
auto VisitCells(const Dataset& data, size_t field, Visitor visit) {
  switch (data.schema[field].kind) {
    case FieldKind::kCategory:
    case FieldKind::kIndicators:
      return visit(data.cells<Code>(field));
    case FieldKind::kText:
      return visit(data.cells<absl::string_view>(field));
    default:
      return visit(data.cells<double>(field));
  }
}

}  // namespace

RowFacts RowFacts::Take(std::span<const RowIndex> rows) const {
  const auto take = [&]<typename Vector>(const Vector& all) { return Gather<Vector>(all, rows); };
  return {take(target), take(weights), take(groups), take(order), take(origin), take(is_synthetic)};
}

void RowFacts::Append(const RowFacts& more) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  append(target, more.target);
  append(weights, more.weights);
  append(groups, more.groups);
  append(order, more.order);
  append(origin, more.origin);
  append(is_synthetic, more.is_synthetic);
}

Dataset Dataset::TakeRows(std::span<const RowIndex> rows) const {
  Dataset taken{schema, std::vector<Cells>(columns.size()),
                std::make_shared<const RowFacts>(facts->Take(rows))};
  constexpr size_t kCellsPerTask = 20'000;
  const size_t fields_per_task = 1 + kCellsPerTask / (rows.size() + 1);
  ParallelChunks(columns.size(), fields_per_task, [&](size_t begin, size_t end) {
    for (size_t field = begin; field < end; ++field) {
      taken.columns[field] = VisitCells(*this, field, [&]<typename T>(std::span<const T> all) {
        return MakeCells(Gather<Buffer<T>>(all, rows));
      });
    }
  });
  return taken;
}

Dataset Dataset::TakeFields(std::span<const int> fields) const {
  Dataset taken{.facts = facts};
  for (const int field : fields) taken.Append(schema[field], columns[field]);
  return taken;
}

std::vector<const void*> Dataset::Pointers() const {
  std::vector<const void*> pointers;
  pointers.reserve(columns.size());
  for (const Cells& cells : columns) pointers.push_back(cells.get());
  return pointers;
}

bool Dataset::IsMissingAt(size_t field, size_t row) const {
  return schema[field].kind != FieldKind::kIndicators &&
         VisitCells(*this, field, [row](auto all) { return IsMissing(all[row]); });
}

}  // namespace tabserve
