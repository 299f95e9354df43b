#include "tests/steps/helpers.h"

#include <algorithm>

#include "tabserve/train/data/apply.h"

namespace tabserve::testing {
namespace {

Schema PlanAll(const std::vector<FittedMessage>& steps, Schema fields, Plan& plan) {
  for (const FittedMessage& step : steps) fields = ValueOrThrow(PlanStep(*step, fields, plan));
  return fields;
}

}  // namespace

size_t CountedUnknown(const StepFit& fit, const Dataset& data) {
  const Dataset counted = ValueOrThrow(RunPlan(data, [&](const Schema& input, Plan& plan) {
    PlanAll(fit.steps, input, plan);
    Schema fields;
    for (const Plan::Check& check : plan.checks()) {
      if (check.kind == Plan::Check::kCountUnknown) fields.push_back(check.field);
    }
    return fields;
  }));
  size_t count = 0;
  for (size_t field = 0; field < counted.schema.size(); ++field) {
    count += std::ranges::count(counted.cells<Code>(field), kUnknownCode);
  }
  return count;
}

size_t KernelCount(const std::vector<FittedMessage>& steps, Schema input) {
  Plan plan(input);
  const Schema results = PlanAll(steps, input, plan);
  return Program(std::move(plan), results).kernel_count();
}

}  // namespace tabserve::testing
