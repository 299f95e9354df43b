#include "tabserve/train/neighbors/resampling/quotas.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_replace.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/learner/class_checks.h"

namespace tabserve::resampling {
namespace {

constexpr size_t kMostCells = 1'000'000'000;

std::string WordOf(const spec::SamplingStrategy& strategy) {
  return absl::StrReplaceAll(strategy.classes(), {{"_", " "}});
}

// Sets what the strategy asks for, without regard to whether it can be had.
void SetWanted(const spec::SamplingStrategy& strategy, Direction direction, const Task& task,
               std::vector<Quota>& quotas) {
  for (Quota& quota : quotas) quota.wanted = quota.rows.size();
  for (const auto& entry : strategy.rows()) {
    quotas[*FindClass(task, entry.key())].wanted = entry.value();
  }
  if (!strategy.rows().empty()) return;

  Quota& majority = *std::ranges::max_element(quotas, {}, &Quota::wanted);
  Quota& minority = *std::ranges::min_element(
      quotas, {}, [](const Quota& quota) { return std::pair(quota.rows.empty(), quota.wanted); });
  if (strategy.has_ratio()) {
    Quota& other = quotas[&majority == &quotas[0] ? 1 : 0];
    // A product such as 0.29 * 100 must not round down to 28.
    const auto whole = [](double rows) { return std::floor(std::min(rows, 1e18) + 1e-9); };
    if (direction == Direction::kMore) {
      other.wanted = whole(majority.rows.size() * strategy.ratio());
    } else {
      majority.wanted = whole(other.rows.size() / strategy.ratio());
    }
    return;
  }
  const std::string word = WordOf(strategy);
  const size_t level = (direction == Direction::kMore ? majority : minority).rows.size();
  for (Quota& quota : quotas) {
    const bool is_named = word.ends_with("minority") ? &quota == &minority : &quota == &majority;
    if (word == "auto" || word == "all" || is_named != word.starts_with("not"))
      quota.wanted = level;
  }
}

}  // namespace

absl::Status CheckStrategy(const spec::SamplingStrategy& strategy, const Task& task) {
  if (!task.is_classification()) {
    return InputError("resampling balances classes, and this task is regression. Remove the step.");
  }
  if (strategy.has_ratio() && !task.is_binary()) {
    return InputError("sampling_strategy is a ratio, which needs two classes, but there are ",
                      task.class_count(), ". Give a map from class to rows.");
  }
  for (const auto& entry : strategy.rows()) {
    RETURN_IF_ERROR(Within("sampling_strategy", FindClass(task, entry.key()).status()));
  }
  const std::vector<std::string> words = {"auto",     "all",          "minority",
                                          "majority", "not minority", "not majority"};
  if (std::ranges::count(words, WordOf(strategy)) > 0) return absl::OkStatus();
  return InputError("sampling_strategy is ", Quote(strategy.classes()),
                    ". Give a ratio, a map from class to rows, or one of ", QuoteList(words), ".");
}

absl::StatusOr<std::vector<Quota>> Quotas(const spec::SamplingStrategy& strategy,
                                          Direction direction, const Dataset& data,
                                          const Task& task) {
  RETURN_IF_ERROR(CheckStrategy(strategy, task));
  RETURN_IF_ERROR(RequireTwoClasses(*data.facts, {}, task));
  std::vector<Quota> quotas(task.class_count());
  for (RowIndex row = 0; row < data.rows(); ++row) {
    quotas[data.facts->class_of(row)].rows.push_back(row);
  }
  SetWanted(strategy, direction, task, quotas);

  const bool adds = direction == Direction::kMore;
  size_t total = 0;
  for (size_t label = 0; label < quotas.size(); ++label) {
    auto& [rows, wanted] = quotas[label];
    if (rows.empty()) wanted = 0;
    if (adds ? wanted < rows.size() : wanted > rows.size()) {
      return InputError("sampling_strategy asks for ", Counted(wanted, "row"), " of class ",
                        Quote(task.classes[label]), ", which has ", rows.size(),
                        ", and this step can only ", adds ? "add" : "drop", " rows. Ask for ",
                        adds ? "more." : "fewer.");
    }
    total += wanted;
  }
  // Each row's facts take about as much room as four cells.
  if (adds && total * (data.schema.size() + 4) > kMostCells) {
    return InputError("it would make ", total, " rows, which passes the limit of ", kMostCells,
                      " cells. Ask for fewer in sampling_strategy, or use class_weight.");
  }
  return quotas;
}

}  // namespace tabserve::resampling
