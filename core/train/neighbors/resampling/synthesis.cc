#include "tabserve/train/neighbors/resampling/synthesis.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "tabserve/train/neighbors/resampling/surroundings.h"
#include "tabserve/train/parallel.h"

namespace tabserve::resampling {
namespace {

// Marks the rows from `first` on as synthetic.
std::shared_ptr<const RowFacts> MarkedFrom(size_t first, RowFacts facts) {
  facts.is_synthetic.resize(first, 0);
  facts.is_synthetic.resize(facts.rows(), 1);
  return std::make_shared<const RowFacts>(std::move(facts));
}

bool HasThreeValues(std::span<const double> cells) {
  const auto second = std::ranges::find_if(cells, [&](double cell) { return cell != cells[0]; });
  return std::any_of(second, cells.end(),
                     [&](double cell) { return cell != cells[0] && cell != *second; });
}

template <typename T, typename Make>
Cells Extended(std::span<const T> cells, std::span<const Blend> blends, Make make) {
  Buffer<T> extended(cells.size() + blends.size());
  std::ranges::transform(blends, std::ranges::copy(cells, extended.begin()).out, make);
  return MakeCells(std::move(extended));
}

template <typename T>
Cells WithNearerEnds(std::span<const T> cells, std::span<const Blend> blends) {
  return Extended(cells, blends, [cells](const Blend& blend) {
    return cells[blend.share < 0.5 ? blend.from : blend.to];
  });
}

Cells BlendColumn(const Dataset& data, size_t field, std::span<const Blend> blends) {
  if (data.schema[field].kind != FieldKind::kNumber) {
    return WithNearerEnds(data.cells<Code>(field), blends);
  }
  const std::span<const double> cells = data.cells<double>(field);
  if (data.schema[field].encodes_category || !HasThreeValues(cells))
    return WithNearerEnds(cells, blends);
  return Extended(cells, blends, [cells](const Blend& blend) {
    return cells[blend.from] + blend.share * (cells[blend.to] - cells[blend.from]);
  });
}

}  // namespace

Dataset WithCopies(const Dataset& data, std::span<const RowIndex> rows) {
  std::vector<RowIndex> sources = FirstRows(data.rows());
  sources.insert(sources.end(), rows.begin(), rows.end());
  Dataset result = data.TakeRows(sources);
  result.facts = MarkedFrom(data.rows(), *result.facts);
  return result;
}

Dataset WithBlends(const Dataset& data, std::span<const Blend> blends) {
  std::vector<RowIndex> sources = FirstRows(data.rows());
  std::ranges::transform(blends, std::back_inserter(sources), &Blend::from);
  Dataset result = {data.schema, std::vector<Cells>(data.columns.size()),
                    MarkedFrom(data.rows(), data.facts->Take(sources))};
  ParallelFor(data.columns.size(),
              [&](size_t field) { result.columns[field] = BlendColumn(data, field, blends); });
  return result;
}

}  // namespace tabserve::resampling
