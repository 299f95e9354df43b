// Made-up rows with recorded answers. They show that the build and the CPU that load a model give
// the same bits as those that sealed it.
#pragma once

#include "absl/status/status.h"

#include "tabserve/runtime/predictor.h"

namespace tabserve {
namespace fitted {
class Contract;
class SelfTest;
}  // namespace fitted

// `contract` is the one that `predictor` was created from. The rows depend on nothing else, so no
// real row is copied. Those that the pipeline refuses are left out.
fitted::SelfTest MakeSelfTest(const fitted::Contract& contract, const Predictor& predictor);

// Trusts nothing in `test`.
absl::Status RunSelfTest(const fitted::SelfTest& test, const Predictor& predictor);

}  // namespace tabserve
