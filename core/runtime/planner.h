#pragma once

#include "absl/status/statusor.h"

#include "tabserve/runtime/plan/plan.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace tabserve {

// Adds the kernels of any fitted step or model to `plan`, and returns the fields that come out. A
// model's fields are its raw scores. Fails if the message does not fit `input`.
absl::StatusOr<Schema> PlanStep(const google::protobuf::Message& fitted, const Schema& input,
                                Plan& plan);

}  // namespace tabserve
