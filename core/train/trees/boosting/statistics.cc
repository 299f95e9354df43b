#include "tabserve/train/trees/boosting/statistics.h"

#include <algorithm>
#include <utility>

#include "tabserve/base/random.h"
#include "tabserve/runtime/trees/layout.h"
#include "tabserve/train/trees/bins.h"

namespace tabserve::trees {
namespace {

size_t PlaceCount(const Field& field) { return PlaceOf(static_cast<Code>(field.values->size())); }

}  // namespace

std::vector<int> FieldsWithManyValues(const Dataset& data, int most_values) {
  std::vector<int> fields;
  for (int field = 0; field < data.schema.size(); ++field) {
    if (data.schema[field].kind != FieldKind::kCategory) continue;
    const std::vector<uint32_t> counts = CountPlaces(data, field);
    if (std::ssize(counts) - std::ranges::count(counts, 0) > most_values) fields.push_back(field);
  }
  return fields;
}

OrderedStatistics::OrderedStatistics(const Dataset& data, const Loss& loss,
                                     std::span<const RowIndex> training, uint64_t seed)
    : data_(data), loss_(loss) {
  std::vector<std::pair<uint64_t, RowIndex>> keyed;
  keyed.reserve(training.size());
  for (const RowIndex row : training) keyed.emplace_back(DeriveSeed(seed, KinOf(row)), row);
  std::ranges::sort(keyed);
  for (size_t i = 0; i < keyed.size(); ++i) {
    order_.push_back(keyed[i].second);
    if (i + 1 == keyed.size() || keyed[i + 1].first != keyed[i].first) kin_ends_.push_back(i + 1);
  }
}

uint64_t OrderedStatistics::KinOf(RowIndex row) const {
  const RowFacts& facts = *data_.facts;
  if (!facts.groups.empty()) return facts.groups[row];
  return facts.is_synthetic.empty() ? row : facts.origin[row];
}

Statistic OrderedStatistics::Make(int field, size_t index) const {
  return index == 0 ? Frequency(field) : Mean(field, index - 1);
}

void OrderedStatistics::LookUp(Statistic& statistic) const {
  statistic.cells.resize(data_.rows());
  std::ranges::transform(data_.cells<Code>(statistic.field), statistic.cells.begin(),
                         [&](Code code) { return statistic.by_place[PlaceOf(code)]; });
}

Statistic OrderedStatistics::Frequency(int field) const {
  const std::span<const Code> codes = data_.cells<Code>(field);
  Statistic statistic{.field = field,
                      .by_place = std::vector<double>(PlaceCount(data_.schema[field]))};
  std::vector<double>& counts = statistic.by_place;
  for (const RowIndex row : order_) ++counts[PlaceOf(codes[row])];
  LookUp(statistic);
  size_t begin = 0;
  for (const size_t end : kin_ends_) {
    const std::span kin(&order_[begin], end - begin);
    for (const RowIndex row : kin) --counts[PlaceOf(codes[row])];
    for (const RowIndex row : kin) statistic.cells[row] = counts[PlaceOf(codes[row])];
    for (const RowIndex row : kin) ++counts[PlaceOf(codes[row])];
    begin = end;
  }
  return statistic;
}

Statistic OrderedStatistics::Mean(int field, size_t score) const {
  const std::span<const Code> codes = data_.cells<Code>(field);
  const auto target_of = [&](RowIndex row) -> double {
    const double target = data_.facts->target[row];
    return loss_.kind() == Loss::kSoftmax ? target == static_cast<double>(score) : target;
  };
  struct Totals {
    double sum = 0;
    double weight = 0;
    double mean() const { return weight > 0 ? sum / weight : 0; }
  };
  const auto add = [&](RowIndex row, Totals& totals) {
    totals.sum += loss_.weight_of(row) * target_of(row);
    totals.weight += loss_.weight_of(row);
  };
  // Every value starts with one average row.
  Totals all;
  for (const RowIndex row : order_) add(row, all);
  const auto rows = static_cast<double>(order_.size());
  std::vector<Totals> seen(PlaceCount(data_.schema[field]), {all.sum / rows, all.weight / rows});

  std::vector<double> ordered;
  ordered.reserve(order_.size());
  for (const size_t end : kin_ends_) {
    const std::span kin(&order_[ordered.size()], end - ordered.size());
    for (const RowIndex row : kin) ordered.push_back(seen[PlaceOf(codes[row])].mean());
    for (const RowIndex row : kin) add(row, seen[PlaceOf(codes[row])]);
  }
  Statistic statistic{.field = field};
  for (const Totals& totals : seen) statistic.by_place.push_back(totals.mean());
  LookUp(statistic);
  for (size_t i = 0; i < order_.size(); ++i) statistic.cells[order_[i]] = ordered[i];
  return statistic;
}

}  // namespace tabserve::trees
