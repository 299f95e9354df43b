#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"

#include "tabserve/base/status.h"
#include "tabserve/base/stopwatch.h"
#include "tabserve/repository/layout.h"
#include "tabserve/runtime/artifact/artifact.h"
#include "tabserve/train/automatic/default_pipeline.h"
#include "tabserve/train/decisions/decisions.h"
#include "tabserve/train/spec/bind.h"
#include "tabserve/train/spec/load.h"
#include "tabserve/train/splits/holdout.h"
#include "tabserve/train/training/training.h"

namespace tabserve {
namespace {

absl::Status ApplyOverrides(const std::vector<std::string>& overrides, bool of_steps,
                            spec::Spec& spec) {
  for (const std::string& assignment : overrides) {
    if (OverridesAStep(assignment) == of_steps) RETURN_IF_ERROR(ApplyOverride(assignment, spec));
  }
  return absl::OkStatus();
}

absl::Status CheckSpec(const spec::Spec& spec) {
  RETURN_IF_ERROR(CheckNeeded(spec, "the spec", 0));
  if (spec.has_search()) RETURN_IF_ERROR(CheckNeeded(spec.search(), "search", 0));
  if (spec.data().path().empty())
    return InputError("the spec names no data. Set data.path, or pass --data FILE.");
  return CheckModelName(spec.name());
}

absl::Status ReadProblem(const std::string& repository, Training& training) {
  const spec::Spec& spec = training.spec;
  const std::string model_folder = std::filesystem::path(repository) / spec.name();
  std::optional<LoadedArtifact> live;
  if (spec.contract().has_same_as() &&
      !ListVersions(model_folder).value_or(std::vector<VersionNumber>()).empty()) {
    ASSIGN_OR_RETURN(const std::string path,
                     Within("contract.same_as", ResolveArtifactPath(model_folder)));
    ASSIGN_OR_RETURN(live, Within("contract.same_as", LoadArtifact(path)));
  }
  const Stopwatch stopwatch;
  ASSIGN_OR_RETURN(training.problem, LoadProblem(spec, live ? &live->predictor.contract() : nullptr,
                                                 training.remarks));
  training.timings.read_seconds = stopwatch.seconds();

  const Task& task = training.problem.task;
  training.spec.set_task(task.is_classification() ? spec::Spec::CLASSIFICATION
                                                  : spec::Spec::REGRESSION);
  if (task.is_binary()) training.spec.set_positive_class(task.classes[task.positive_class]);
  return CheckDecisions(spec, task);
}

absl::StatusOr<std::vector<const Score*>> ChooseScores(Training& training) {
  spec::Spec& spec = training.spec;
  Task& task = training.problem.task;
  if (spec.scoring().empty()) {
    spec.add_scoring(
        std::string(DefaultScore(task, training.problem.facts.Take(training.rows.train))));
    if (!task.is_classification()) {
      for (const char* name : {"mae", "r2"}) spec.add_scoring(name);
    } else if (!spec.threshold().has_rule()) {
      // With a tuned threshold these would have it tuned anew in every fold.
      if (task.is_binary()) spec.add_scoring("f1");
      spec.add_scoring("accuracy");
    }
  }
  std::vector<const Score*> scores;
  for (const std::string& name : spec.scoring()) {
    ASSIGN_OR_RETURN(const Score* score, Within("scoring", FindScore(name, task)));
    if (std::ranges::count(scores, score) == 0) scores.push_back(score);
  }
  task.selecting_score = std::string(scores[0]->name);
  return scores;
}

absl::Status PrepareValidation(Training& training) {
  spec::Spec& spec = training.spec;
  ASSIGN_OR_RETURN(const std::vector<const Score*> scores, ChooseScores(training));
  const auto create = [&](const char* key, spec::Splitter& splitter,
                          std::optional<Validation>& place) -> absl::Status {
    ASSIGN_OR_RETURN(
        Validation validation,
        Within(key, Validation::Create(training.experiment(), splitter, training.rows.train, scores,
                                       DeriveSeed(spec.seed(), key))));
    splitter.set_kind(validation.folds().kind);
    place.emplace(std::move(validation));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(create("cv", *spec.mutable_cv(), training.validation));
  if (spec.has_nested_cv())
    RETURN_IF_ERROR(create("nested_cv", *spec.mutable_nested_cv(), training.outer_validation));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Training>> Prepare(TrainingRequest request) {
  auto owner = std::make_unique<Training>();
  Training& training = *owner;
  spec::Spec& spec = training.spec = std::move(request.spec);
  RETURN_IF_ERROR(ApplyOverrides(request.overrides, /*of_steps=*/false, spec));
  // A mistake in an override should not wait for the data, unless the pipeline does.
  const bool is_automatic = spec.pipeline().empty();
  if (!is_automatic) RETURN_IF_ERROR(ApplyOverrides(request.overrides, /*of_steps=*/true, spec));
  RETURN_IF_ERROR(CheckSpec(spec));
  spec::Holdout& holdout = *spec.mutable_holdout();
  if (holdout.fraction() == 0) holdout.clear_path();
  RETURN_IF_ERROR(ReadProblem(request.repository, training));

  const Problem& problem = training.problem;
  ASSIGN_OR_RETURN(training.rows, MakeHoldout(spec, problem, training.remarks));
  RETURN_IF_ERROR(CheckTrainable(problem.facts.Take(training.rows.train), problem.task));
  ASSIGN_OR_RETURN(training.previewer, Previewer::Create(problem, training.rows.train));
  if (is_automatic) {
    RETURN_IF_ERROR(ChooseDefaultPipeline(problem, training.rows.train, request.overrides, spec,
                                          training.remarks));
    RETURN_IF_ERROR(ApplyOverrides(request.overrides, /*of_steps=*/true, spec));
  }
  RETURN_IF_ERROR(PrepareValidation(training));
  ASSIGN_OR_RETURN(training.search, Search::Create(spec, *training.previewer));
  if (training.search->planned() > 1 && training.validation->folds().count == 0) {
    return InputError(
        "a search needs cross-validation to compare its candidates. Remove the search, or choose a "
        "cv.kind.");
  }
  RETURN_IF_ERROR(
      Within("curves", CheckCurves(*training.validation, *training.previewer, *training.search)));
  return owner;
}

}  // namespace tabserve
