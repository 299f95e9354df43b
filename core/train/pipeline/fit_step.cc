#include "tabserve/train/pipeline/fit_step.h"

#include <algorithm>
#include <utility>

#include "tabserve/base/text.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/train/pipeline/branches.h"
#include "tabserve/train/pipeline/input_checks.h"
#include "tabserve/train/spec/steps.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

absl::StatusOr<StepResult> FitSteps(const Steps& steps, const std::string& outer, Dataset data,
                                    const FitContext& context) {
  StepResult all{.rows = std::move(data)};
  for (const spec::Step& step : steps) {
    ASSIGN_OR_RETURN(StepResult one,
                     FitStep(step, JoinPath(outer, step.name()), all.rows, context));
    all.steps.insert(all.steps.end(), one.steps.begin(), one.steps.end());
    all.rows = std::move(one.rows);
  }
  return all;
}

absl::StatusOr<StepResult> FitBranches(const spec::ColumnTransformer& transformer,
                                       const std::string& path, const Dataset& data,
                                       const FitContext& context) {
  ASSIGN_OR_RETURN(const auto assigned,
                   InStep(path, AssignFields(transformer, data.schema, context.task)));
  auto step = std::make_shared<fitted::Step>();
  step->set_name(path);
  fitted::ColumnTransformer& fitted = *step->mutable_column_transformer();
  Dataset rows{.facts = data.facts};
  for (int i = 0; i < transformer.branches_size(); ++i) {
    if (assigned[i].empty()) continue;
    const spec::Branch& branch = transformer.branches(i);
    const std::string branch_path = JoinPath(path, branch.name());
    ASSIGN_OR_RETURN(StepResult result,
                     FitSteps(branch.steps(), branch_path, data.TakeFields(assigned[i]), context));
    if (result.rows.facts != data.facts && result.rows.facts->origin != data.facts->origin) {
      return InStep(branch_path,
                    InputError("a step that adds or removes rows cannot stand in a branch. "
                               "Put it before or after the column_transformer."));
    }
    fitted::ColumnTransformer::Branch& fitted_branch = *fitted.add_branches();
    fitted_branch.set_prefix(PrefixOf(branch));
    fitted_branch.mutable_fields()->Assign(assigned[i].begin(), assigned[i].end());
    for (const auto& inner : result.steps) *fitted_branch.add_steps() = *inner;
    for (size_t field = 0; field < result.rows.schema.size(); ++field) {
      result.rows.schema[field].name.insert(0, fitted_branch.prefix());
      rows.Append(std::move(result.rows.schema[field]), result.rows.columns[field]);
    }
  }
  return StepResult{{std::move(step)}, std::move(rows)};
}

absl::StatusOr<StepResult> FitLearner(const spec::Step& step, const Dataset& data,
                                      const FitContext& context) {
  ASSIGN_OR_RETURN(const Learner* learner, LearnerOf(step));
  RETURN_IF_ERROR(CheckCells(*learner, data));
  ASSIGN_OR_RETURN(StepFit fit, learner->fit_step(SettingsOf(step), data, context));
  StepResult result;
  for (const FittedMessage& message : fit.steps) {
    auto packed = std::make_shared<fitted::Step>();
    PackStep(context.path, *message, *packed);
    result.steps.push_back(std::move(packed));
  }
  if (fit.rows) {
    result.rows = *std::move(fit.rows);
    return result;
  }
  ASSIGN_OR_RETURN(result.rows, ApplySteps(result.steps, data));
  if (result.rows.rows() == data.rows() || step.has_drop_missing_rows()) return result;
  return InputError("once fitted it refuses ", Counted(data.rows() - result.rows.rows(), "row"),
                    " that it was fitted on, for an unknown category or a missing value. "
                    "Impute before it, or let it ignore unknown categories.");
}

}  // namespace

absl::StatusOr<StepResult> FitStep(const spec::Step& step, const std::string& path,
                                   const Dataset& data, const FitContext& context) {
  if (step.has_pipeline()) return FitSteps(step.pipeline().steps(), path, data, context);
  if (step.has_column_transformer())
    return FitBranches(step.column_transformer(), path, data, context);
  if (KindOf(step) == "passthrough") return StepResult{.rows = data};
  return InStep(path, FitLearner(step, data, ContextAt(path, context)));
}

FitContext ContextAt(const std::string& path, const FitContext& whole) {
  return {whole.task, DeriveSeed(whole.seed, path), path, whole.remarks};
}

absl::StatusOr<Dataset> ApplySteps(const FittedSteps& steps, const Dataset& data) {
  // In one plan, what lies between the steps never leaves the cache.
  return RunPlan(data, [&](Schema fields, Plan& plan) -> absl::StatusOr<Schema> {
    for (const auto& step : steps) {
      ASSIGN_OR_RETURN(fields, PlanStep(*step, fields, plan));
    }
    return fields;
  });
}

void PackStep(const std::string& name, const google::protobuf::Message& fitted,
              fitted::Step& step) {
  step.set_name(name);
  const auto& type = *fitted::Step::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->message_type() != fitted.GetDescriptor()) continue;
    step.GetReflection()->MutableMessage(&step, type.field(i))->CopyFrom(fitted);
  }
}

}  // namespace tabserve
