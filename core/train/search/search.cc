#include "tabserve/train/search/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/base/stopwatch.h"
#include "tabserve/base/text.h"
#include "tabserve/train/search/tpe.h"

namespace tabserve {
namespace {

double MeritOf(const Trial& trial, const Validation& validation) {
  if (!trial.failure().ok()) return -std::numeric_limits<double>::infinity();
  return trial.folds.empty() ? 0 : validation.scoring()[0]->Merit(Summarize(trial.folds, 0).mean);
}

absl::Status CheckAnySucceeds(std::span<const Trial> trials) {
  if (std::ranges::any_of(trials, [](const Trial& trial) { return trial.failure().ok(); }))
    return absl::OkStatus();
  if (trials.size() == 1) return trials[0].failure();
  return Within(absl::StrCat("all ", trials.size(), " candidates fail. The first, with ",
                             ParamsText(trials[0].params)),
                trials[0].failure());
}

// Without replacement where the space is finite, as in scikit-learn.
std::vector<Point> DrawPoints(const Space& space, size_t count, Random random) {
  constexpr double kCountable = 0x1p53;
  std::vector<Point> points;
  std::set<uint64_t> drawn;
  while (points.size() < count) {
    if (space.size() > kCountable) {
      points.push_back(space.Draw(random));
    } else if (const uint64_t index = random.Below(static_cast<uint64_t>(space.size()));
               drawn.insert(index).second) {
      points.push_back(space.PointAt(index));
    }
  }
  return points;
}

}  // namespace

absl::StatusOr<Trial> MakeTrial(const spec::Spec& spec, const Previewer& previewer,
                                std::vector<Param> params) {
  Steps steps = spec.pipeline();
  for (const Param& param : params)
    RETURN_IF_ERROR(Within(Quote(param.path), SetStepPath(param.path, param.value, steps)));
  return Trial{std::move(params), previewer.Check(steps)};
}

absl::StatusOr<Search> Search::Create(const spec::Spec& spec, const Previewer& previewer) {
  Search search(spec, previewer);
  if (spec.has_search()) {
    RETURN_IF_ERROR(Within("search", search.ListTrials()));
  } else {
    search.listed_.push_back({.candidate = previewer.Check(spec.pipeline())});
  }
  RETURN_IF_ERROR(CheckAnySucceeds(search.listed_));
  return search;
}

absl::Status Search::ListTrials() {
  const spec::Search& settings = spec_->search();
  ASSIGN_OR_RETURN(space_, Space::Parse(settings.space()));
  const bool is_grid = settings.method() == spec::Search::GRID;
  if (is_grid && std::isinf(space_.size())) {
    return InputError(
        "a grid takes lists of values. For distributions, set method to random or bayes.");
  }
  const double count = is_grid ? space_.size() : std::min<double>(settings.n_iter(), space_.size());
  if (count > settings.max_candidates()) {
    return InputError("it has ", FormatNumber(count), " candidates, and search.max_candidates is ",
                      settings.max_candidates(), ". Try fewer values, or method: random.");
  }
  planned_ = static_cast<size_t>(count);
  std::vector<Point> points;
  for (size_t index = 0; is_grid && index < planned_; ++index)
    points.push_back(space_.PointAt(index));
  if (!is_grid) points = DrawPoints(space_, planned_, Random(DeriveSeed(spec_->seed(), "search")));
  for (const Point& point : points) {
    ASSIGN_OR_RETURN(listed_.emplace_back(),
                     MakeTrial(*spec_, *previewer_, space_.ParamsAt(point)));
  }
  return absl::OkStatus();
}

bool Search::can_be_sharded() const {
  return spec_->search().method() != spec::Search::BAYES &&
         !spec_->search().has_time_budget_seconds();
}

absl::Status Search::RunOneByOne(const Validation& validation, const SearchControl& control,
                                 SearchResult& result) const {
  const spec::Search& settings = spec_->search();
  const Stopwatch stopwatch;
  std::vector<Observation> observations;
  bool any_succeeded = false;
  for (size_t number = 0; number < planned_; ++number) {
    if (any_succeeded && settings.has_time_budget_seconds() &&
        stopwatch.seconds() > settings.time_budget_seconds()) {
      result.skipped = planned_ - number;
      break;
    }
    std::optional<Point> point;
    if (settings.method() == spec::Search::BAYES) {
      point = ProposePoint(space_, observations,
                           Random(DeriveSeed(DeriveSeed(spec_->seed(), "bayes"), number)));
      if (!point) break;
      ASSIGN_OR_RETURN(result.trials.emplace_back(),
                       Within("search", MakeTrial(*spec_, *previewer_, space_.ParamsAt(*point))));
    } else {
      result.trials.push_back(listed_[number]);
    }
    RETURN_IF_ERROR(CrossValidate(validation, result.trials, number, planned_, control));
    any_succeeded |= result.trials.back().failure().ok();
    if (point)
      observations.push_back({*std::move(point), MeritOf(result.trials.back(), validation)});
  }
  return absl::OkStatus();
}

absl::StatusOr<SearchResult> Search::Run(const Validation& validation,
                                         const SearchControl& control) const {
  SearchResult result;
  if (can_be_sharded()) {
    result.trials = listed_;
    RETURN_IF_ERROR(CrossValidate(validation, result.trials, 0, planned_, control));
  } else {
    RETURN_IF_ERROR(RunOneByOne(validation, control, result));
  }
  if (control.shard.count > 1) return result;
  RETURN_IF_ERROR(CheckAnySucceeds(result.trials));
  std::vector<double> merits;
  for (const Trial& trial : result.trials) merits.push_back(MeritOf(trial, validation));
  result.best = std::ranges::max_element(merits) - merits.begin();
  return result;
}

}  // namespace tabserve
