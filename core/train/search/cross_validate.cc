#include "tabserve/train/search/cross_validate.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <string>
#include <utility>

#include "tabserve/train/parallel.h"

namespace tabserve {
namespace {

// Large enough to share most of the work, and small enough that a big search has many pieces.
constexpr size_t kLargestFamily = 48;

using Family = std::vector<size_t>;

// Sorted into rounds, each of which holds at most one family of each key.
std::vector<std::vector<Family>> FamiliesByRound(std::span<const Trial> trials, size_t first) {
  std::map<std::string, Family> by_key;
  for (size_t trial = first; trial < trials.size(); ++trial) {
    if (trials[trial].candidate.ok()) by_key[trials[trial].candidate->FamilyKey()].push_back(trial);
  }
  std::vector<std::vector<Family>> rounds;
  for (const auto& [key, members] : by_key) {
    for (size_t i = 0; i < members.size(); ++i) {
      const size_t round = i / kLargestFamily;
      if (round == rounds.size()) rounds.emplace_back();
      if (i % kLargestFamily == 0) rounds[round].emplace_back();
      rounds[round].back().push_back(members[i]);
    }
  }
  return rounds;
}

// Trials to fit together on one fold, so that they share their first steps.
struct Work {
  size_t fold;
  std::vector<size_t> trials;
};

bool Recall(const Journal* journal, const Family& family, size_t fold, std::span<Trial> trials) {
  if (journal == nullptr) return false;
  if (!std::ranges::all_of(family,
                           [&](size_t trial) { return journal->Find(trial, fold) != nullptr; }))
    return false;
  for (const size_t trial : family) trials[trial].folds[fold] = *journal->Find(trial, fold);
  return true;
}

}  // namespace

absl::Status CrossValidate(const Validation& validation, std::span<Trial> trials, size_t first,
                           size_t planned, const SearchControl& control) {
  const size_t folds = validation.folds().scored_count();
  for (Trial& trial : trials.subspan(first)) trial.folds.resize(trial.candidate.ok() ? folds : 0);

  std::vector<Work> all_work;
  size_t piece = 0;
  size_t fits = 0;
  for (const std::vector<Family>& round : FamiliesByRound(trials, first)) {
    for (size_t fold = 0; fold < folds; ++fold) {
      Work work{fold};
      for (const Family& family : round) {
        const bool is_ours = piece++ % control.shard.count == control.shard.index;
        if (is_ours && !Recall(control.journal, family, fold, trials)) {
          work.trials.insert(work.trials.end(), family.begin(), family.end());
        }
      }
      fits += work.trials.size();
      if (!work.trials.empty()) all_work.push_back(std::move(work));
    }
  }
  if (control.only_merges && fits > 0) {
    return absl::FailedPreconditionError(
        absl::StrCat(fits, " of the search's ", planned * folds,
                     " fits have no result yet. Run every shard to its end, "
                     "with this same spec, data and --models, and merge again."));
  }

  std::atomic<size_t> done = trials.size() * folds - fits;
  return TryParallelFor(all_work.size(), [&](size_t i) {
    const Work& work = all_work[i];
    std::vector<const Candidate*> candidates;
    for (const size_t trial : work.trials) candidates.push_back(&*trials[trial].candidate);
    std::vector<absl::Status> recorded(candidates.size());
    validation.Run(work.fold, candidates, [&](size_t position, FoldResult result) {
      const size_t trial = work.trials[position];
      if (control.journal != nullptr)
        recorded[position] = control.journal->Record(trial, work.fold, result);
      trials[trial].folds[work.fold] = std::move(result);
      if (control.progress) control.progress(++done, planned * folds);
    });
    const auto failed = std::ranges::find_if_not(recorded, &absl::Status::ok);
    return failed == recorded.end() ? absl::OkStatus() : *failed;
  });
}

}  // namespace tabserve
