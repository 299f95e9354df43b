// The table that leads from a fitted message to the function that applies it.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf

namespace tabserve {

// Adds the kernels of any fitted step or model to `plan`, and returns the fields that come out. A
// model's fields are its raw scores. Fails if the message does not fit `input`.
absl::StatusOr<Schema> PlanStep(const google::protobuf::Message& fitted, const Schema& input,
                                Plan& plan);

struct Planner {
  const google::protobuf::Descriptor* type;
  absl::StatusOr<Schema> (*plan)(const google::protobuf::Message&, const Schema&, Plan&);
};

// PlannerOf<fitted::StandardScaler, PlanStandardScaler>()
template <typename Fitted, absl::StatusOr<Schema> (*kPlan)(const Fitted&, const Schema&, Plan&)>
Planner PlannerOf() {
  return {Fitted::descriptor(),
          [](const google::protobuf::Message& fitted, const Schema& input, Plan& plan) {
            return kPlan(static_cast<const Fitted&>(fitted), input, plan);
          }};
}

std::vector<Planner> PreparationPlanners();
std::vector<Planner> DerivedPlanners();
std::vector<Planner> LinearPlanners();
std::vector<Planner> NeighborPlanners();
std::vector<Planner> TreePlanners();

}  // namespace tabserve
