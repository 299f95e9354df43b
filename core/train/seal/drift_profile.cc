#include "tabserve/train/seal/drift_profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "hwy/contrib/sort/vqsort.h"

#include "tabserve/base/random.h"
#include "tabserve/base/status.h"
#include "tabserve/runtime/drift/bins.h"
#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

// The edges need only be near the deciles, since the rows between them are then counted exactly.
std::vector<double> Deciles(std::span<const double> cells) {
  constexpr size_t kMostSorted = 2048;
  std::vector<double> sample;
  Random random(0);
  for (size_t i = 0; i < std::min(cells.size(), kMostSorted); ++i) {
    const double cell = cells[cells.size() <= kMostSorted ? i : random.Below(cells.size())];
    if (std::isfinite(cell)) sample.push_back(cell + 0.0);  // The sum turns -0 into 0.
  }
  hwy::Sorter()(sample.data(), sample.size(), hwy::SortAscending());
  std::vector<double> edges;
  for (size_t decile = 1; decile < 10 && !sample.empty(); ++decile) {
    const double edge = sample[(sample.size() - 1) * decile / 10];
    if (edges.empty() || edge > edges.back()) edges.push_back(edge);
  }
  return edges;
}

// A rare value gets no bin of its own: chance alone would empty it, and that reads as drift.
std::vector<Code> CommonCodes(std::span<const Code> cells, size_t values) {
  std::vector<size_t> counts(values);
  for (const Code code : cells) {
    if (code >= 0) ++counts[code];
  }
  std::vector<Code> codes(values);
  std::iota(codes.begin(), codes.end(), 0);
  std::erase_if(codes, [&](Code code) { return counts[code] * 100 < cells.size(); });
  std::ranges::stable_sort(codes, std::greater(), [&](Code code) { return counts[code]; });
  codes.resize(std::min(codes.size(), ColumnBins::kMostCodes));
  return codes;
}

}  // namespace

absl::StatusOr<fitted::Profile> BuildProfile(const Dataset& rows) {
  fitted::Profile profile;
  for (size_t position = 0; position < rows.schema.size(); ++position) profile.add_columns();
  RETURN_IF_ERROR(TryParallelFor(rows.schema.size(), [&](size_t position) -> absl::Status {
    const Field& field = rows.schema[position];
    std::vector<double> edges;
    std::vector<Code> codes;
    if (field.kind == FieldKind::kNumber) edges = Deciles(rows.cells<double>(position));
    if (field.kind == FieldKind::kCategory) {
      codes = CommonCodes(rows.cells<Code>(position), field.values->size());
    }
    ASSIGN_OR_RETURN(const ColumnBins bins, ColumnBins::Create(field, edges, codes));
    std::vector<uint64_t> counts(bins.size());
    bins.Count(rows.columns[position].get(), {.count = rows.rows()}, counts);

    fitted::Profile::Column& column = *profile.mutable_columns(static_cast<int>(position));
    column.mutable_edges()->Add(edges.begin(), edges.end());
    column.mutable_codes()->Add(codes.begin(), codes.end());
    column.mutable_counts()->Add(counts.begin(), counts.end());
    return absl::OkStatus();
  }));
  for (const double edge : Deciles(rows.facts->target)) profile.add_target_edges(edge);
  return profile;
}

}  // namespace tabserve
