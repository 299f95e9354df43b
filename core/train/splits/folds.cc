#include "tabserve/train/splits/folds.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/splits/draw.h"
#include "tabserve/train/splits/kfold.h"

namespace tabserve {
namespace {

using spec::Splitter;

struct Request {
  const Splitter& splitter;
  Splitter::Kind kind;
  const RowFacts& facts;
  const Task& task;
  uint64_t seed;

  bool is_stratified() const {
    return kind == Splitter::STRATIFIED_KFOLD || kind == Splitter::REPEATED_STRATIFIED_KFOLD ||
           kind == Splitter::STRATIFIED_SHUFFLE_SPLIT;
  }
  bool is_repeated() const {
    return kind == Splitter::REPEATED_KFOLD || kind == Splitter::REPEATED_STRATIFIED_KFOLD;
  }
  bool draws() const {
    return kind == Splitter::SHUFFLE_SPLIT || kind == Splitter::STRATIFIED_SHUFFLE_SPLIT;
  }
  Strata strata() const {
    return is_stratified() ? Strata::ByClass(facts) : Strata::Single(facts.rows());
  }
};

Splitter::Kind DefaultKind(const RowFacts& facts, const Task& task) {
  if (!facts.order.empty()) return Splitter::TIME_SERIES_SPLIT;
  if (!facts.groups.empty()) return Splitter::GROUP_KFOLD;
  return task.is_classification() ? Splitter::STRATIFIED_KFOLD : Splitter::KFOLD;
}

absl::Status CheckClassSizes(const Request& request, const Strata& classes, size_t folds) {
  for (const std::vector<RowIndex>& rows : classes.rows) {
    if (rows.size() >= folds) continue;
    return InputError(
        "class ", Quote(request.task.classes[request.facts.class_of(rows[0])]), " has ",
        Counted(rows.size(), "row"), " to train on, fewer than the ", folds,
        " folds, so some folds would lack it. Add rows of it, merge it with another class, or ",
        rows.size() > 1 ? absl::StrCat("set cv.n_splits to ", rows.size(), ".")
                        : "set cv.kind to none.");
  }
  return absl::OkStatus();
}

absl::StatusOr<Folds> KFolds(const Request& request) {
  const Splitter& splitter = request.splitter;
  const int folds = splitter.n_splits();
  const bool is_repeated = request.is_repeated();
  const Strata groups = Strata::ByLabel(request.facts.groups);
  const bool by_group = groups.size() > 0;
  const size_t units = by_group ? groups.size() : request.facts.rows();
  if (folds < 2) return InputError("n_splits must be at least 2. To skip it, set kind to none.");
  if (units < folds) {
    return InputError(Counted(units, by_group ? "group" : "row"), " cannot fill ", folds,
                      " folds. Lower n_splits, or set kind to none.");
  }
  const Strata strata = request.strata();
  if (request.is_stratified()) RETURN_IF_ERROR(CheckClassSizes(request, strata, folds));

  const bool shuffles = is_repeated || (splitter.has_shuffle() ? splitter.shuffle() : !by_group);
  const int repeats = is_repeated ? splitter.n_repeats() : 1;
  auto assignments = std::make_shared<std::vector<std::vector<int32_t>>>();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto seed = shuffles ? std::optional(DeriveSeed(request.seed, repeat)) : std::nullopt;
    assignments->push_back(by_group ? AssignGroups(groups, strata, folds, seed)
                                    : AssignRows(strata, folds, seed));
  }
  return Folds{.count = static_cast<size_t>(repeats) * folds,
               .at =
                   [assignments, folds](size_t fold) {
                     return SplitAtFold((*assignments)[fold / folds],
                                        static_cast<int32_t>(fold % folds));
                   },
               .is_shuffled = shuffles && !by_group};
}

Split AllBut(RowIndex row, size_t rows) {
  Split split{.train = std::vector<RowIndex>(rows - 1), .test = {row}};
  std::iota(split.train.begin(), split.train.begin() + row, RowIndex{0});
  std::iota(split.train.begin() + row, split.train.end(), row + 1);
  return split;
}

Folds LeaveOneOut(const RowFacts& facts) {
  if (facts.groups.empty()) {
    return {.count = facts.rows(),
            .at = [rows = facts.rows()](size_t fold) { return AllBut(fold, rows); },
            .is_pooled = true,
            .is_shuffled = true};
  }
  Strata groups = Strata::ByLabel(facts.groups);
  return {.count = groups.size(),
          .at = [of_row = std::move(groups.of_row)](
                    size_t fold) { return SplitAtFold(of_row, static_cast<int32_t>(fold)); },
          .is_pooled = true};
}

size_t RowsOf(const spec::RowCount& size, size_t rows) {
  return size.has_count() ? size.count() : ShareOf(size.share(), rows);
}

absl::StatusOr<Folds> ShuffleSplits(const Request& request) {
  const Splitter& splitter = request.splitter;
  const size_t rows = request.facts.rows();
  // A share of training rows rounds down, so that two shares that add up to 1 always fit.
  const spec::RowCount& train_size = splitter.train_size();
  const size_t train =
      train_size.has_share() ? rows - ShareOf(1 - train_size.share(), rows) : train_size.count();
  const size_t test = splitter.has_test_size()    ? RowsOf(splitter.test_size(), rows)
                      : splitter.has_train_size() ? rows - std::min(train, rows)
                                                  : ShareOf(0.1, rows);
  const SideSizes sizes = {splitter.has_train_size() ? train : rows - std::min(test, rows), test};
  if (sizes.train == 0 || sizes.test == 0 || sizes.train > rows ||
      sizes.test > rows - sizes.train) {
    return InputError(rows, " rows cannot give ", sizes.train, " to train on and ", sizes.test,
                      " to test on. Change train_size or test_size.");
  }
  return Folds{
      .count = static_cast<size_t>(splitter.n_splits()),
      .at = [facts = request.facts, strata = request.strata(), sizes, seed = request.seed](
                size_t fold) { return DrawSplit(facts, strata, sizes, DeriveSeed(seed, fold)); },
      .is_shuffled = request.facts.groups.empty()};
}

absl::StatusOr<Folds> TimeSplits(const Request& request) {
  const Splitter& splitter = request.splitter;
  const size_t rows = request.facts.rows();
  const size_t folds = splitter.n_splits();
  const size_t gap = splitter.gap();
  const size_t test =
      splitter.has_test_size() ? RowsOf(splitter.test_size(), rows) : rows / (folds + 1);
  if (test == 0 || test > rows || gap > rows || folds * test + gap >= rows) {
    return InputError(rows, " rows are too few for ", folds, " tests of ",
                      std::max<size_t>(test, 1), " rows with a gap of ", gap,
                      ". Lower n_splits, test_size or gap.");
  }
  return Folds{.count = folds,
               .at = [=, timeline = Timeline(request.facts), seed = request.seed](size_t fold) {
                 const size_t begin = rows - (folds - fold) * test;
                 return timeline.Cut(begin, begin + test, gap, DeriveSeed(seed, fold));
               }};
}

// A key that did nothing would leave its writer believing in a split that was never made.
absl::Status CheckKeysApply(const Request& request) {
  const Splitter& splitter = request.splitter;
  const bool in_time = request.kind == Splitter::TIME_SERIES_SPLIT;
  const std::pair<const char*, bool> misplaced[] = {
      {"gap", !in_time && splitter.gap() > 0},
      {"shuffle", in_time && splitter.shuffle()},
      {"test_size", !in_time && !request.draws() && splitter.has_test_size()},
      {"train_size", !request.draws() && splitter.has_train_size()},
      {"n_repeats", !request.is_repeated() && splitter.n_repeats() != Splitter().n_repeats()}};
  for (const auto& [key, is_misplaced] : misplaced) {
    if (is_misplaced)
      return InputError("it has no use for '", key, "'. Remove that, or choose another kind.");
  }
  return absl::OkStatus();
}

absl::StatusOr<Folds> FoldsOfKind(const Request& request) {
  if (request.kind == Splitter::NONE) return Folds();
  RETURN_IF_ERROR(CheckKeysApply(request));
  if (request.kind == Splitter::TIME_SERIES_SPLIT) return TimeSplits(request);
  if (!request.facts.order.empty()) {
    return InputError(
        "with order_by it would train on rows later than those it tests on. Leave "
        "kind out, or set it to time_series_split.");
  }
  if (request.kind == Splitter::GROUP_KFOLD && request.facts.groups.empty()) {
    return InputError("it needs groups. Name their column in group_by.");
  }
  if (request.is_stratified() && !request.task.is_classification()) {
    return InputError(
        "it needs classes, and this task is regression. Use a kind that is not stratified.");
  }
  if (request.kind == Splitter::LEAVE_ONE_OUT) return LeaveOneOut(request.facts);
  return request.draws() ? ShuffleSplits(request) : KFolds(request);
}

}  // namespace

absl::StatusOr<Folds> MakeFolds(const Splitter& splitter, const RowFacts& facts, const Task& task,
                                uint64_t seed) {
  const Request request{splitter, splitter.has_kind() ? splitter.kind() : DefaultKind(facts, task),
                        facts, task, splitter.has_random_state() ? splitter.random_state() : seed};
  const std::string kind = absl::AsciiStrToLower(Splitter::Kind_Name(request.kind));
  ASSIGN_OR_RETURN(Folds folds, Within(kind, FoldsOfKind(request)));
  folds.kind = request.kind;
  return folds;
}

}  // namespace tabserve
