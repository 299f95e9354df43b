#include "tabserve/runtime/drift/bins.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "tabserve/base/status.h"
#include "tabserve/runtime/plan/plan.h"

namespace tabserve {
namespace {

template <typename T, typename BinOf>
void CountCells(const void* cells, RowSample sample, std::span<uint64_t> counts, BinOf bin_of) {
  for (int64_t i = 0; i < sample.count; ++i) {
    const auto row = static_cast<int64_t>(sample.first + static_cast<double>(i) * sample.step);
    ++counts[bin_of(static_cast<const T*>(cells)[row])];
  }
}

}  // namespace

Edges::Edges() { padded_.fill(std::numeric_limits<double>::infinity()); }

absl::StatusOr<Edges> Edges::Create(std::span<const double> edges) {
  if (edges.size() > kMost ||
      !std::ranges::all_of(edges, [](double edge) { return std::isfinite(edge); }) ||
      std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
    return InputError("the edges of its bins are not up to ", kMost, " ascending numbers");
  }
  Edges result;
  std::ranges::copy(edges, result.padded_.begin());
  result.size_ = edges.size();
  return result;
}

absl::StatusOr<ColumnBins> ColumnBins::Create(const Field& field, std::span<const double> edges,
                                              std::span<const Code> codes) {
  ColumnBins bins;
  bins.kind_ = field.kind;
  if (field.kind == FieldKind::kNumber) {
    ASSIGN_OR_RETURN(bins.edges_, Edges::Create(edges));
    bins.value_bins_ = edges.size() + 1;
  } else if (field.kind == FieldKind::kCategory) {
    if (codes.size() > kMostCodes) return InputError("it has too many bins");
    bins.value_bins_ = codes.size() + 1;
    bins.bin_of_code_.assign(field.values->size() - kUnknownCode, codes.size());
    bins.bin_of_code_[0] = bins.value_bins_;
    bins.bin_of_code_[kMissingCode - kUnknownCode] = bins.value_bins_ + 1;
    for (size_t bin = 0; bin < codes.size(); ++bin) {
      RETURN_IF_ERROR(CheckIndex("a bin's code", codes[bin], field.values->size()));
      bins.bin_of_code_[codes[bin] - kUnknownCode] = bin;
    }
  }
  return bins;
}

void ColumnBins::Count(const void* cells, RowSample sample, std::span<uint64_t> counts) const {
  const size_t missing = size() - 1;
  if (kind_ == FieldKind::kCategory) {
    CountCells<Code>(cells, sample, counts,
                     [&](Code code) { return bin_of_code_[code - kUnknownCode]; });
  } else if (kind_ == FieldKind::kText) {
    CountCells<absl::string_view>(
        cells, sample, counts, [&](absl::string_view text) { return text.empty() ? missing : 0; });
  } else {
    CountCells<double>(cells, sample, counts, [&](double number) {
      return IsMissing(number) ? missing : edges_.BinOf(number);
    });
  }
}

double PopulationStability(std::span<const uint64_t> expected, std::span<const uint64_t> found) {
  // The customary floor, which keeps an empty bin from making the index infinite.
  constexpr double kLeastShare = 1e-4;
  const double expected_rows = std::accumulate(expected.begin(), expected.end(), 0.0);
  const double found_rows = std::accumulate(found.begin(), found.end(), 0.0);
  double index = 0;
  for (size_t bin = 0; bin < expected.size(); ++bin) {
    const double before = std::max(kLeastShare, static_cast<double>(expected[bin]) / expected_rows);
    const double now = std::max(kLeastShare, static_cast<double>(found[bin]) / found_rows);
    index += (now - before) * std::log(now / before);
  }
  return index;
}

}  // namespace tabserve
