#pragma once

#include <optional>

#include "tabserve/runtime/plan/block.h"
#include "tabserve/v1/fitted/derived.pb.h"

namespace tabserve {

// An operation on number columns. A missing operand gives a missing result, and so does anything
// that has no finite one.
struct Operator {
  int operands;
  Kernel kernel;
  // Whether the result can be missing where no operand is.
  bool makes_gaps = false;
  // Whether the result can be present where an operand is not.
  bool fills_gaps = false;
};

// Empty for the kinds that take no operand.
std::optional<Operator> FindOperator(fitted::Derive::Operation::Kind kind);

}  // namespace tabserve
