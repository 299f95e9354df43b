#include "tabserve/train/pipeline/fit_candidates.h"

#include <map>
#include <numeric>
#include <utility>

#include "tabserve/runtime/math/elementary.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/pipeline/input_checks.h"

namespace tabserve {
namespace {

using Positions = std::vector<size_t>;

// What some candidates have in common after their first few stages.
struct Prefix {
  size_t stages = 0;
  std::shared_ptr<const FittedInputs> inputs;
  FittedSteps steps;
  Dataset train;
  Dataset test;
};

// Groups positions by key, keeping their order within a group.
template <typename KeyOf>
std::vector<Positions> GroupBy(const Positions& positions, KeyOf key_of) {
  std::map<std::invoke_result_t<KeyOf, size_t>, Positions> groups;
  for (const size_t position : positions) groups[key_of(position)].push_back(position);
  std::vector<Positions> all;
  for (auto& [key, group] : groups) all.push_back(std::move(group));
  return all;
}

void TransformTarget(spec::Spec::TargetTransform transform, Dataset& data) {
  if (transform == spec::Spec::NONE) return;
  auto facts = std::make_shared<RowFacts>(*data.facts);
  (transform == spec::Spec::LOG ? Log : Log1p)(facts->target, facts->target);
  data.facts = std::move(facts);
}

// Walks the tree that the candidates' stages form, depth first, so that only the prefixes on the
// paths being worked on are in memory.
class PrefixTree {
 public:
  using Take = absl::FunctionRef<void(size_t, absl::StatusOr<CandidateFit>)>;

  PrefixTree(const Experiment& experiment, const FitJob& job,
             std::span<const Candidate* const> candidates, Take take)
      : experiment_(experiment),
        job_(job),
        candidates_(candidates),
        take_(take),
        context_{experiment.problem.task, job.seed, "", job.remarks} {}

  void FitAll() {
    Positions all(candidates_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto groups =
        GroupBy(all, [&](size_t position) { return candidates_[position]->inputs; });
    ParallelFor(groups.size(),
                [&](size_t i) { Descend(Start(candidates_[groups[i][0]]->inputs), groups[i]); });
  }

 private:
  absl::StatusOr<Prefix> Start(const InputChoice& choice) const {
    const Problem& problem = experiment_.problem;
    ASSIGN_OR_RETURN(FittedInputs inputs,
                     FitInputs(problem, choice, job_.rows.train, job_.remarks));
    Prefix prefix{.train = EncodeRows(problem, inputs, job_.rows.train),
                  .test = EncodeRows(problem, inputs, job_.rows.test)};
    prefix.inputs = std::make_shared<const FittedInputs>(std::move(inputs));
    TransformTarget(experiment_.spec.target_transform(), prefix.train);
    return prefix;
  }

  absl::StatusOr<Prefix> Extend(Prefix prefix, const Stage& stage) const {
    ASSIGN_OR_RETURN(StepResult result, FitStep(*stage.step, stage.path, prefix.train, context_));
    prefix.train = std::move(result.rows);
    if (!job_.rows.test.empty()) {
      ASSIGN_OR_RETURN(prefix.test, ApplySteps(result.steps, prefix.test));
    }
    prefix.steps.insert(prefix.steps.end(), result.steps.begin(), result.steps.end());
    ++prefix.stages;
    return prefix;
  }

  void Descend(absl::StatusOr<Prefix> prefix, const Positions& positions) const {
    if (!prefix.ok()) return FailAll(prefix.status(), positions);
    const size_t depth = prefix->stages;
    const auto is_at_model = [&](size_t position) {
      return depth + 1 == candidates_[position]->stages.size();
    };
    const auto groups = GroupBy(positions, [&](size_t position) {
      const Stage& stage = candidates_[position]->stages[depth];
      return is_at_model(position) ? stage.path + KindOf(*stage.step) : stage.key;
    });
    ParallelFor(groups.size(), [&](size_t i) {
      const size_t first = groups[i][0];
      if (is_at_model(first)) return FitFamily(*prefix, groups[i]);
      // With a single way on, the prefix's rows are freed as soon as the next step has them.
      Descend(Extend(groups.size() == 1 ? *std::move(prefix) : *prefix,
                     candidates_[first]->stages[depth]),
              groups[i]);
    });
  }

  void FitFamily(const Prefix& prefix, const Positions& family) const {
    const Stage& stage = candidates_[family[0]]->stages.back();
    const Learner& learner = **LearnerOf(*stage.step);
    if (const absl::Status fits = CheckCells(learner, prefix.train); !fits.ok()) {
      return FailAll(InStep(stage.path, fits), family);
    }
    std::vector<const Learner::Settings*> settings;
    for (const size_t position : family)
      settings.push_back(&SettingsOf(*candidates_[position]->stages.back().step));
    learner.fit_models(settings, prefix.train, ContextAt(stage.path, context_),
                       [&](size_t member, absl::StatusOr<ModelFit> model) {
                         take_(family[member],
                               InStep(stage.path, Complete(prefix, stage, std::move(model))));
                       });
  }

  absl::StatusOr<CandidateFit> Complete(const Prefix& prefix, const Stage& stage,
                                        absl::StatusOr<ModelFit> model) const {
    RETURN_IF_ERROR(model.status());
    const spec::Spec& spec = experiment_.spec;
    fitted::Output output = PlainOutput(context_.task, model->link);
    output.set_target_transform(
        static_cast<fitted::Output::TargetTransform>(spec.target_transform()));
    if (spec.threshold().has_value()) output.set_threshold(spec.threshold().value());
    CandidateFit fit{
        {prefix.inputs, prefix.steps, stage.path, *std::move(model), std::move(output)}};
    if (!job_.rows.test.empty()) {
      ASSIGN_OR_RETURN(fit.test_scores, ApplyStep(*fit.pipeline.model.model, prefix.test));
    }
    return fit;
  }

  void FailAll(const absl::Status& error, const Positions& positions) const {
    for (const size_t position : positions) take_(position, error);
  }

  const Experiment& experiment_;
  const FitJob& job_;
  std::span<const Candidate* const> candidates_;
  Take take_;
  FitContext context_;
};

}  // namespace

void FitCandidates(const Experiment& experiment, const FitJob& job,
                   std::span<const Candidate* const> candidates,
                   absl::FunctionRef<void(size_t, absl::StatusOr<CandidateFit>)> take) {
  PrefixTree(experiment, job, candidates, take).FitAll();
}

absl::StatusOr<CandidateFit> FitCandidate(const Experiment& experiment, const FitJob& job,
                                          const Candidate& candidate) {
  absl::StatusOr<CandidateFit> result;
  const Candidate* only[] = {&candidate};
  FitCandidates(experiment, job, only,
                [&](size_t, absl::StatusOr<CandidateFit> fit) { result = std::move(fit); });
  return result;
}

}  // namespace tabserve
