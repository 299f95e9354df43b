#include "tabserve/train/pipeline/fitted_pipeline.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/train/data/apply.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {

fitted::Pipeline FittedPipeline::ToMessage() const {
  fitted::Pipeline pipeline;
  *pipeline.mutable_contract() = *inputs->message;
  for (const auto& step : steps) *pipeline.add_steps() = *step;
  PackStep(model_path, *model.model, *pipeline.mutable_model());
  *pipeline.mutable_output() = output;
  return pipeline;
}

absl::StatusOr<ScoredRows> FittedPipeline::Predict(const Problem& problem,
                                                   std::span<const RowIndex> rows) const {
  ASSIGN_OR_RETURN(const Dataset features, ApplySteps(steps, EncodeRows(problem, *inputs, rows)));
  ASSIGN_OR_RETURN(const Dataset scores, ApplyStep(*model.model, features));
  return AnswerScores(output, scores, rows.size());
}

fitted::Output PlainOutput(const Task& task, fitted::Output::Link link) {
  fitted::Output output;
  output.mutable_classes()->Assign(task.classes.begin(), task.classes.end());
  if (task.is_binary()) output.set_positive_class(task.positive_class);
  output.set_link(link);
  return output;
}

absl::StatusOr<ScoredRows> AnswerScores(const fitted::Output& output, const Dataset& scores,
                                        size_t asked) {
  Schema fields = scores.schema;
  Plan plan(fields);
  ASSIGN_OR_RETURN(const Answer answer, PlanOutput(output, fields, plan));
  ScoredRows rows{.facts = *scores.facts, .kind = answer.kind, .refused = asked - scores.rows()};
  answer.Prepare(scores.rows(), rows.predictions);
  Workspace workspace;
  Program(std::move(plan), answer.Fields())
      .Run(scores.Pointers(), 0, scores.rows(), workspace,
           [&](const Program::Results& block) { answer.Collect(block, rows.predictions); });
  if (!std::ranges::all_of(rows.predictions.outputs, [](double x) { return std::isfinite(x); })) {
    return InputError(
        "a held-out row's prediction is not a finite number. Look for a value far "
        "outside the other rows' range.");
  }
  return rows;
}

}  // namespace tabserve
