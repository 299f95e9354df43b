#include "tabserve/train/scores/bootstrap.h"

#include <algorithm>
#include <cmath>

#include "tabserve/train/parallel.h"
#include "tabserve/train/splits/strata.h"

namespace tabserve {
namespace {

// Intervals narrow as rows grow, so a large holdout can do with fewer samples.
size_t SampleCount(const ScoredRows& rows) {
  constexpr size_t kCellBudget = 500'000;
  const size_t cells = rows.rows() * std::max<size_t>(rows.predictions.width / 2, 1);
  return std::clamp<size_t>(kCellBudget / std::max<size_t>(cells, 1), 40, 1000);
}

// With few samples the tails hold too few of them to be read off, but the score is then close to
// normal, since there are many rows. The samples' ends keep that within the score's range.
std::optional<Interval> IntervalOf(std::vector<double> values) {
  const size_t samples = values.size();
  std::erase_if(values, [](double value) { return IsMissing(value); });
  if (10 * values.size() < 9 * samples) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  if (samples >= 200) {
    std::ranges::sort(values);
    const auto tail = static_cast<size_t>(0.025 * count);
    return Interval{values[tail], values[values.size() - 1 - tail]};
  }
  double mean = 0, variance = 0;
  for (const double value : values) mean += value / count;
  for (const double value : values) variance += (value - mean) * (value - mean) / (count - 1);
  const auto [least, most] = std::ranges::minmax(values);
  const double reach = 1.96 * std::sqrt(variance);
  return Interval{std::max(mean - reach, least), std::min(mean + reach, most)};
}

void DrawRepeats(const Strata& groups, Random random, std::vector<double>& repeats) {
  std::ranges::fill(repeats, 0);
  if (groups.size() == 0) {
    for (size_t draw = 0; draw < repeats.size(); ++draw) ++repeats[random.Below(repeats.size())];
  }
  for (size_t draw = 0; draw < groups.size(); ++draw) {
    for (const RowIndex row : groups.rows[random.Below(groups.size())]) ++repeats[row];
  }
}

}  // namespace

std::vector<std::optional<Interval>> BootstrapIntervals(const ScoredRows& rows, const Task& task,
                                                        std::span<const Score* const> scores,
                                                        uint64_t seed, const ScoredRows* minus) {
  const Strata groups = Strata::ByLabel(rows.facts.groups);
  const size_t samples = SampleCount(rows);
  std::vector<std::vector<double>> values(scores.size(), std::vector<double>(samples));
  // Each chunk sorts the rows anew, so there are no more of them than threads.
  ParallelChunks(
      samples, (samples + ThreadCount() - 1) / ThreadCount(), [&](size_t begin, size_t end) {
        Scorer scorer(rows, task);
        std::optional<Scorer> other;
        if (minus != nullptr) other.emplace(*minus, task);
        std::vector<double> repeats(rows.rows());
        for (size_t sample = begin; sample < end; ++sample) {
          DrawRepeats(groups, Random(DeriveSeed(seed, sample)), repeats);
          scorer.Reweigh(repeats);
          if (other) other->Reweigh(repeats);
          for (size_t i = 0; i < scores.size(); ++i) {
            values[i][sample] = scores[i]->Of(scorer).value_or(kMissingNumber) -
                                (other ? scores[i]->Of(*other).value_or(kMissingNumber) : 0);
          }
        }
      });
  std::vector<std::optional<Interval>> intervals;
  // One group resampled is always itself, which says nothing of the spread.
  for (auto& of_score : values)
    intervals.push_back(groups.size() == 1 ? std::nullopt : IntervalOf(std::move(of_score)));
  return intervals;
}

}  // namespace tabserve
