#include "tabserve/runtime/predictor.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "tabserve/base/status.h"
#include "tabserve/runtime/math/vectorized.h"
#include "tabserve/runtime/planner.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

void RefuseTrippedRow(const Plan::Check& check, size_t row, Findings& findings) {
  if (check.kind == Plan::Check::kRefuseMissing) {
    findings.Refuse(Violation::kNullNotAllowed, check.field.column, row, [] {
      return "its value cannot be computed from this row, and the model takes no missing value "
             "here";
    });
  } else {
    findings.Refuse(Violation::kUnknownCategory, check.field.column, row, [] {
      return "its value is not a known category, and the model has handle_unknown: error";
    });
  }
}

bool AreFinite(std::span<const double> numbers) {
  // Only a finite number times 0 is a number, and this form has no branch.
  size_t trouble = 0;
  Vectorized(
      [&] { trouble = std::ranges::count_if(numbers, [](double x) { return IsMissing(x * 0); }); });
  return trouble == 0;
}

void RefuseAnswersThatAreNotFinite(const Predictions& predictions, Findings& findings) {
  for (size_t row = 0; row < predictions.rows; ++row) {
    const std::span outputs(predictions.outputs.data() + row * predictions.width,
                            predictions.width);
    if (findings.IsRefused(row) || AreFinite(outputs)) continue;
    findings.Refuse(Violation::kNotFinite, "", row, [] {
      return "the prediction is not a finite number; look for a value far outside the training "
             "range";
    });
  }
}

}  // namespace

absl::StatusOr<Predictor> Predictor::Create(const fitted::Pipeline& pipeline) {
  return Compile(pipeline, /*with_model=*/true);
}

absl::StatusOr<Predictor> Predictor::CreateForTransform(const fitted::Pipeline& pipeline) {
  return Compile(pipeline, /*with_model=*/false);
}

absl::StatusOr<Predictor> Predictor::Compile(const fitted::Pipeline& pipeline, bool with_model) {
  Predictor predictor;
  ASSIGN_OR_RETURN(predictor.contract_, Contract::Create(pipeline.contract()));
  Schema fields = predictor.contract_.Fields();
  Plan plan(fields);
  const Schema columns = fields;
  for (const fitted::Step& step : pipeline.steps()) {
    ASSIGN_OR_RETURN(fields, PlanStep(step, fields, plan));
  }
  predictor.features_ = fields;
  if (with_model) {
    const fitted::Output& output = pipeline.output();
    ASSIGN_OR_RETURN(const Schema scores, PlanStep(pipeline.model(), fields, plan));
    ASSIGN_OR_RETURN(predictor.answer_, Within("the output", PlanOutput(output, scores, plan)));
    predictor.classes_.assign(output.classes().begin(), output.classes().end());
    if (output.classes_size() == 2) {
      predictor.positive_class_ = output.positive_class();
      if (output.has_threshold()) predictor.threshold_ = output.threshold();
    }
    fields = predictor.answer_.Fields();
  }
  for (const Plan::Check& check : plan.checks()) {
    predictor.AdoptCheck(check);
    // A step that counts in a column takes over from the contract, so the contract's cells count
    // too.
    const int column = predictor.contract_.Find(check.field.column).value_or(columns.size());
    if (check.kind == Plan::Check::kCountUnknown && column < columns.size() &&
        columns[column].kind == FieldKind::kCategory) {
      predictor.AdoptCheck({Plan::Check::kCountUnknown, columns[column]});
    }
  }
  std::ranges::stable_sort(predictor.watches_, {}, &Watch::column);
  for (const Watch& watch : predictor.watches_) fields.push_back(watch.check.field);
  predictor.program_ = Program(std::move(plan), fields);
  return predictor;
}

// The contract takes over whatever it can check, since it can quote the caller's value and costs
// the steps nothing. The rest is watched for as blocks are run.
void Predictor::AdoptCheck(const Plan::Check& check) {
  const Field& field = check.field;
  if (check.kind == Plan::Check::kRefuseMissing) {
    for (const int column : field.nulls_from) contract_.RefuseNulls(column);
    if (!field.has_own_gaps) return;
  }
  const int column = contract_.Report(field.column);
  if (check.kind == Plan::Check::kRefuseUnknown && field.inputs == std::vector{column} &&
      contract_.columns()[column].type == ColumnType::kCategory) {
    contract_.RefuseUnknown(column);
  }
  watches_.push_back({check, column});
}

void Predictor::Transform(Batch& batch, Workspace& workspace,
                          absl::FunctionRef<void(const Program::Results&)> take) const {
  Findings& findings = batch.findings();
  // The watches also see what the contract found unknown, so the count starts over.
  for (const auto& [check, column] : watches_) {
    if (check.kind == Plan::Check::kCountUnknown) findings.oddities()[column].unknown = {};
  }
  program_.Run(batch.columns(), 0, batch.rows(), workspace, [&](const Program::Results& block) {
    // Two steps may find the same cell unknown, and it counts once.
    std::bitset<kMaxBlockRows> counted;
    int counted_column = -1;
    for (const Watch& watch : watches_) {
      if (std::exchange(counted_column, watch.column) != watch.column) counted.reset();
      block.FindTripped(watch.check, [&](size_t row) {
        if (watch.check.kind != Plan::Check::kCountUnknown) {
          if (!findings.IsRefused(row)) RefuseTrippedRow(watch.check, row, findings);
        } else if (!counted[row - block.first_row()]) {
          counted.set(row - block.first_row());
          findings.oddities()[watch.column].unknown.Add(row);
        }
      });
    }
    take(block);
  });
}

void Predictor::Predict(Batch& batch, Workspace& workspace, Predictions& predictions) const {
  answer_.Prepare(batch.rows(), predictions);
  bool are_finite = true;
  Transform(batch, workspace, [&](const Program::Results& block) {
    answer_.Collect(block, predictions);
    are_finite &= AreFinite({&predictions.outputs[block.first_row() * predictions.width],
                             block.rows() * predictions.width});
  });
  if (!are_finite) RefuseAnswersThatAreNotFinite(predictions, batch.findings());
}

}  // namespace tabserve
