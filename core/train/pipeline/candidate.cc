#include "tabserve/train/pipeline/candidate.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"

#include "tabserve/train/pipeline/branches.h"
#include "tabserve/train/pipeline/input_checks.h"

namespace tabserve {
namespace {

Stage MakeStage(std::string path, const spec::Step& step) {
  std::string key = absl::StrCat(path, "=", step.SerializeAsString());
  return {std::move(path), std::make_shared<const spec::Step>(step), std::move(key)};
}

void Flatten(const Steps& steps, const std::string& outer, std::vector<Stage>& stages) {
  for (const spec::Step& step : steps) {
    const std::string path = JoinPath(outer, step.name());
    if (step.has_pipeline()) {
      Flatten(step.pipeline().steps(), path, stages);
    } else if (KindOf(step) != "passthrough") {
      stages.push_back(MakeStage(path, step));
    }
  }
}

bool OnlyAppends(const spec::Step& step) {
  const absl::StatusOr<const Learner*> learner = LearnerOf(step);
  return learner.ok() && (*learner)->takes == kAppends;
}

// One pass of a pipeline's fields through its steps' previews.
class Walk {
 public:
  explicit Walk(const Problem& problem) : problem_(problem), context_{problem.task} {}

  absl::StatusOr<Schema> Through(const spec::Step& step, const std::string& path,
                                 const Schema& input) {
    if (step.has_pipeline()) return ThroughAll(step.pipeline().steps(), path, input);
    if (step.has_column_transformer())
      return ThroughBranches(step.column_transformer(), path, input);
    if (KindOf(step) == "passthrough") return input;
    return InStep(path, ThroughLearner(step, input));
  }

  // Group and weight columns, and texts and dates that earlier steps have taken parts of, are in
  // the way of a step that takes every column. Returns a stage that drops them, if there are any.
  std::optional<Stage> Screen(const Schema& input) const {
    spec::Step others;
    spec::Branch& branch = *others.mutable_column_transformer()->add_branches();
    for (const Field& field : input) {
      const bool is_raw = field.kind == FieldKind::kText || field.kind == FieldKind::kDatetime;
      const bool is_spent = is_raw && taken_.contains(field.inputs.front());
      if (!is_spent && std::ranges::count(problem_.task.reserved_columns, field.name) == 0) {
        branch.add_columns(field.name);
      }
    }
    if (branch.columns_size() == input.size()) return std::nullopt;
    return MakeStage("features", others);
  }

  InputChoice Finish() && {
    InputChoice choice{.declared_categories = std::move(context_.declared_categories)};
    for (const int input : taken_) choice.columns.push_back(problem_.features[input]);
    return choice;
  }

 private:
  absl::StatusOr<Schema> ThroughAll(const Steps& steps, const std::string& outer, Schema fields) {
    for (const spec::Step& step : steps) {
      const std::string path = JoinPath(outer, step.name());
      if (IsModel(step))
        return InStep(path, InputError("a model can only be the pipeline's last step."));
      ASSIGN_OR_RETURN(fields, Through(step, path, fields));
    }
    return fields;
  }

  absl::StatusOr<Schema> ThroughBranches(const spec::ColumnTransformer& transformer,
                                         const std::string& path, const Schema& input) {
    ASSIGN_OR_RETURN(const auto assigned,
                     InStep(path, AssignFields(transformer, input, problem_.task)));
    Schema output;
    for (int i = 0; i < transformer.branches_size(); ++i) {
      if (assigned[i].empty()) continue;
      const spec::Branch& branch = transformer.branches(i);
      Schema fields;
      for (const int position : assigned[i]) fields.push_back(input[position]);
      Take(fields);
      ASSIGN_OR_RETURN(
          fields, ThroughAll(branch.steps(), JoinPath(path, branch.name()), std::move(fields)));
      for (Field& field : fields)
        output.emplace_back(std::move(field)).name.insert(0, PrefixOf(branch));
    }
    return output;
  }

  absl::StatusOr<Schema> ThroughLearner(const spec::Step& step, const Schema& input) {
    ASSIGN_OR_RETURN(const Learner* learner, LearnerOf(step));
    RETURN_IF_ERROR(CheckKinds(*learner, input));
    if ((learner->takes & kTakesMissing) == 0) RETURN_IF_ERROR(CheckNoGaps(input));
    ASSIGN_OR_RETURN(Schema output, learner->preview(SettingsOf(step), input, context_));
    RETURN_IF_ERROR(CheckFeatureLimit(static_cast<double>(FeatureCount(output))));
    if (learner->takes != kAppends) {
      Take(input);
      return output;
    }
    const std::vector<std::string> names = FieldNames(input);
    const std::set<std::string> before(names.begin(), names.end());
    for (const Field& field : output) {
      if (!before.contains(field.name)) Take({&field, 1});
    }
    return output;
  }

  absl::Status CheckNoGaps(const Schema& input) const {
    for (const Field& field : input) {
      if (field.nulls_from.empty() || field.kind == FieldKind::kIndicators) continue;
      const Table::Column& column = problem_.table.columns[problem_.features[field.nulls_from[0]]];
      const auto is_missing = [&](RowIndex row) { return column.IsMissingAt(row); };
      const auto& rows = problem_.usable_rows;
      return MissingValuesError(
          column.name,
          absl::StrCat(std::ranges::count_if(rows, is_missing), " (the first is on ",
                       problem_.NameRow(*std::ranges::find_if(rows, is_missing)), ")"));
    }
    return absl::OkStatus();
  }

  void Take(std::span<const Field> fields) {
    for (const Field& field : fields) taken_.insert(field.inputs.begin(), field.inputs.end());
  }

  const Problem& problem_;
  PreviewContext context_;
  // Positions in the problem's features.
  std::set<int> taken_;
};

}  // namespace

std::string Candidate::FamilyKey() const {
  std::string key = absl::StrJoin(inputs.columns, ",");
  for (const Stage& stage : stages) {
    absl::StrAppend(&key, "|",
                    &stage == &stages.back() ? stage.path + KindOf(*stage.step) : stage.key);
  }
  return key;
}

absl::StatusOr<Previewer> Previewer::Create(const Problem& problem,
                                            std::span<const RowIndex> rows) {
  ASSIGN_OR_RETURN(const FittedInputs inputs,
                   FitInputs(problem, {problem.features}, rows, nullptr));
  Schema fields = inputs.contract.Fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const Table::Column& column = problem.table.columns[problem.features[i]];
    if (std::ranges::none_of(problem.usable_rows,
                             [&](RowIndex row) { return column.IsMissingAt(row); })) {
      fields[i].MarkComplete();
    }
  }
  return Previewer(problem, std::move(fields));
}

absl::StatusOr<Candidate> Previewer::Check(const Steps& steps) const {
  Candidate candidate;
  std::vector<Stage>& stages = candidate.stages;
  Flatten(steps, "", stages);
  const auto model =
      std::ranges::find_if(stages, [](const Stage& stage) { return IsModel(*stage.step); });
  if (model == stages.end()) {
    return InputError("the pipeline must end with a model, such as logistic_regression or ridge.");
  }
  if (model + 1 != stages.end())
    return InStep(model->path, InputError("a model can only be the pipeline's last step."));

  Walk walk(*problem_);
  Schema fields = fields_;
  bool is_screened = false;
  for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
    // A column_transformer picks its own columns.
    if (!OnlyAppends(*stage->step) && !std::exchange(is_screened, true) &&
        !stage->step->has_column_transformer()) {
      if (std::optional<Stage> screen = walk.Screen(fields))
        stage = stages.insert(stage, *std::move(screen));
    }
    ASSIGN_OR_RETURN(fields, walk.Through(*stage->step, stage->path, fields));
  }
  candidate.inputs = std::move(walk).Finish();
  return candidate;
}

}  // namespace tabserve
