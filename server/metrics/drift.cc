#include "tabserve/server/metrics/drift.h"

#include <algorithm>
#include <cmath>

#include "tabserve/base/status.h"
#include "tabserve/runtime/plan/plan.h"
#include "tabserve/v1/fitted/profile.pb.h"

namespace tabserve::server {
namespace {

constexpr Clock::duration kSecond = std::chrono::seconds(1);
constexpr Clock::duration kLeastTimePerRow = kSecond / DriftWindow::kRowsPerSecond;

}  // namespace

absl::StatusOr<std::unique_ptr<DriftWindow>> DriftWindow::Create(const fitted::Profile& profile,
                                                                 const Contract& contract,
                                                                 size_t rows) {
  auto window = std::make_unique<DriftWindow>();
  if (profile.columns().empty() || rows == 0) return window;
  const Schema fields = contract.Fields();
  RETURN_IF_ERROR(CheckCount("columns", profile.columns_size(), fields.size()));
  for (int position = 0; position < fields.size(); ++position) {
    const fitted::Profile::Column& stored = profile.columns(position);
    ASSIGN_OR_RETURN(
        ColumnBins bins,
        ColumnBins::Create(fields[position],
                           {stored.edges().data(), static_cast<size_t>(stored.edges_size())},
                           {stored.codes().data(), static_cast<size_t>(stored.codes_size())}));
    RETURN_IF_ERROR(CheckCount("counts", stored.counts_size(), bins.size()));
    window->columns_.push_back({std::move(bins), window->expected_.size()});
    window->expected_.insert(window->expected_.end(), stored.counts().begin(),
                             stored.counts().end());
  }
  window->part_rows_ = (rows + kFullParts - 1) / kFullParts;
  window->time_per_row_ =
      std::max(kLeastTimePerRow, kSecond * std::ssize(fields) / kCellsPerSecond);
  window->parts_.fill(std::vector<uint64_t>(window->expected_.size()));
  return window;
}

void DriftWindow::Observe(const Batch& batch, Clock::time_point now) {
  if (columns_.empty() || batch.rows() == 0) return;
  if (spent_until_.load(std::memory_order_relaxed) > now - time_per_row_) return;

  const std::lock_guard lock(mutex_);
  // A quiet spell saves up enough to renew the window once, or with few columns up to four times.
  const auto window_rows = static_cast<int64_t>(part_rows_ * parts_.size());
  const Clock::duration most_saved = window_rows * std::max(4 * kLeastTimePerRow, time_per_row_);
  const Clock::time_point since = std::max(spent_until_.load(), now - most_saved);
  const int64_t earned = (now - since) / time_per_row_;
  const int64_t count = std::min({earned, window_rows, static_cast<int64_t>(batch.rows())});
  if (count <= 0) return;
  spent_until_ = since + count * time_per_row_;

  // Spread over the whole batch, which may be sorted.
  const double step = static_cast<double>(batch.rows()) / static_cast<double>(count);
  Count(batch,
        {std::floor(random_.Uniform() * std::floor(step)), step, static_cast<size_t>(count)});
}

void DriftWindow::Count(const Batch& batch, RowSample sample) {
  while (sample.count > 0) {
    std::vector<uint64_t>& part = parts_[rows_counted_ / part_rows_ % parts_.size()];
    const size_t filled = rows_counted_ % part_rows_;
    if (filled == 0) std::ranges::fill(part, 0);
    const size_t count = std::min(sample.count, part_rows_ - filled);
    for (size_t position = 0; position < columns_.size(); ++position) {
      const auto& [bins, offset] = columns_[position];
      bins.Count(batch.columns()[position], {sample.first, sample.step, count},
                 std::span(part).subspan(offset, bins.size()));
    }
    rows_counted_ += count;
    sample.first += static_cast<double>(count) * sample.step;
    sample.count -= count;
  }
}

std::vector<double> DriftWindow::Stability() const {
  std::vector<uint64_t> found(expected_.size());
  {
    const std::lock_guard lock(mutex_);
    if (columns_.empty() || rows_counted_ < part_rows_) return {};
    for (const std::vector<uint64_t>& part : parts_) {
      for (size_t bin = 0; bin < part.size(); ++bin) found[bin] += part[bin];
    }
  }
  std::vector<double> indices;
  for (const auto& [bins, offset] : columns_) {
    indices.push_back(PopulationStability(std::span(expected_).subspan(offset, bins.size()),
                                          std::span(found).subspan(offset, bins.size())));
  }
  return indices;
}

}  // namespace tabserve::server
